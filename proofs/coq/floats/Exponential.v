(** The kernel's exponential keeps the bound in its docstring.

    Entry float-functions: the exponential; not Stirling's remainder or the deviance. *)

From Coq Require Import Reals List Lra Psatz.
From Flocq Require Import Core Relative.
From Interval Require Import Tactic.
From Certcp Require Import Kernel.
Import ListNotations.
Local Open Scope R_scope.

(** [split_exp x] is a pair (m, e), and m 2^e is within a relative [exp_error x] of exp x. *)
Definition keeps_its_bound x :=
  let '(m, e) := split_exp x in Rabs (m * Rpower 2 e - exp x) <= exp_error x * exp x.

(** * One rounding *)

Lemma product_within x y a b : -a <= x <= a -> -b <= y <= b -> - (a * b) <= x * y <= a * b.
Proof. intros; split; nra. Qed.

(** The thousandth covers underflow. *)
Lemma rounding z size : - size <= z <= size ->
  - ((size + 0.001) * U) <= rnd z - z <= (size + 0.001) * U.
Proof.
intros within; unfold rnd.
destruct (error_N_FLT radix2 (-1074) 53 eq_refl (fun i => negb (Z.even i)) z)
  as (relative & absolute & small & tiny & _ & ->).
assert (-U <= relative <= U) as unit by (apply Rabs_le_inv; unfold U; simpl in small; lra).
assert (bpow radix2 (-1074) <= bpow radix2 (-70)) as deep by (apply bpow_le; easy).
apply Rabs_le_inv in tiny; revert tiny deep; generalize (bpow radix2 (-1074)); simpl.
pose proof (product_within _ _ _ _ within unit); unfold U in *; intros; lra.
Qed.

(** * The series *)

Fixpoint horner (round : R -> R) (terms : list R) (y : R) : R :=
  match terms with
  | [] => 0
  | [c] => c
  | c :: later => round (c + round (y * horner round later y))
  end.

Lemma horner_rounding terms y : -0.35 <= y <= 0.35 -> Forall (fun c => -1 <= c <= 1) terms ->
  let exact := horner (fun z => z) terms y in
  -1.54 <= exact <= 1.54 /\ - (3.3 * U) <= horner rnd terms y - exact <= 3.3 * U.
Proof.
intros small; induction 1 as [|c later coefficient _ [size error]]; [simpl; unfold U; lra|].
destruct later as [|next rest]; [simpl; unfold U; lra|].
change (horner ?round (c :: ?later) y) with (round (c + round (y * horner round later y))).
revert size error; generalize (horner rnd (next :: rest) y), (horner (fun z => z) (next :: rest) y).
cbv beta zeta; intros found exact size error.
pose proof (product_within y exact 0.35 1.54);
  pose proof (product_within y (found - exact) 0.35 (3.3 * U)).
pose proof (rounding (y * found) 0.54); pose proof (rounding (c + rnd (y * found)) 1.54).
unfold U in *; lra.
Qed.

Ltac coefficients_of series :=
  lazymatch series with
  | rnd (?c + rnd (_ * ?later)) => let rest := coefficients_of later in constr:(c :: rest)
  | ?c => constr:([c])
  end.

(** The coefficients are read off the translated code. *)
Definition coefficients : list R := ltac:(
  let series := eval cbv beta iota zeta delta [fst split_exp] in (fst (split_exp 0)) in
  let found := coefficients_of series in exact found).

Lemma truncation y :
  -0.35 <= y <= 0.35 -> Rabs (horner (fun z => z) coefficients y - exp y) <= U / 2.
Proof.
intros small; unfold coefficients, horner, U; interval with (i_prec 70, i_taylor y, i_degree 15).
Qed.

Lemma series_error y : -0.35 <= y <= 0.35 ->
  - (5.5 * U * exp y) <= horner rnd coefficients y - exp y <= 5.5 * U * exp y.
Proof.
intros small; pose proof (Rabs_le_inv _ _ (truncation y small)).
assert (0.7 <= exp y) by interval.
destruct (horner_rounding coefficients y small); [|unfold U in *; lra].
repeat (apply Forall_cons; [lra|]); apply Forall_nil.
Qed.

(** * The reduction of the argument *)

Definition power x := snd (split_exp x).
Definition reduced x := rnd (x - rnd (power x * LN2)).

Lemma power_is_near x : Rabs x <= exp_range -> -0.348 <= power x * LN2 - x <= 0.348.
Proof.
intros range%Rabs_le_inv; cbv beta iota zeta delta [power snd split_exp].
pose proof (rounding (x / LN2) (1.5 * exp_range)) as quotient.
set (sum := rnd (x / LN2) + _); pose proof (rounding sum (1.5 * exp_range)) as shifted.
pose proof (Zfloor_lb (rnd sum)); pose proof (Zfloor_ub (rnd sum)).
unfold sum, exp_range, U, LN2 in *; lra.
Qed.

Lemma reduction_error x : Rabs x <= exp_range -> -0.35 <= reduced x <= 0.35 /\
  Rabs (reduced x - (x - power x * ln 2)) <= (1.31 * Rabs x + 0.81) * U.
Proof.
intros range; pose proof (power_is_near x range) as near; unfold reduced.
pose proof (Rabs_le_inv x _ (Rle_refl _)) as size; set (z := power x * LN2) in *.
assert (- (Rabs x + 0.348) <= z <= Rabs x + 0.348) as large by lra.
assert (Rabs (ln 2 / LN2 - 1) <= 0.31 * U) as constant%Rabs_le_inv
  by (unfold LN2, U; interval with (i_prec 70)).
replace (power x * ln 2) with (z + z * (ln 2 / LN2 - 1)) by (unfold z, LN2; field).
pose proof (product_within _ _ _ _ large constant); pose proof (rounding z _ large).
pose proof (rounding (x - rnd z) 0.349).
split; [|apply Rabs_le]; unfold exp_range, U in *; lra.
Qed.

Lemma exp_near_zero t size : Rabs t <= size -> size <= 0.001 -> - size <= exp t - 1 <= 1.002 * size.
Proof.
intros within%Rabs_le_inv small; pose proof (exp_ineq1_le t); pose proof (exp_ineq1_le (- t)).
assert (exp t * exp (- t) = 1) by (rewrite <- exp_plus, Rplus_opp_r; apply exp_0).
assert (exp t * (1 - size) <= 1) by nra. split; nra.
Qed.

(** * Together *)

Theorem split_exp_error x : Rabs x <= exp_range -> keeps_its_bound x.
Proof.
intros range; destruct (reduction_error x range) as [small shift].
change (Rabs (horner rnd coefficients (reduced x) * exp (power x * ln 2) - exp x)
        <= exp_error x * exp x).
pose proof (series_error _ small) as series; set (t := reduced x - _) in shift.
assert (exp (reduced x) * exp (power x * ln 2) = exp t * exp x) as split
  by (rewrite <- !exp_plus; f_equal; unfold t; ring).
apply exp_near_zero in shift; [|unfold exp_range, U in *; lra].
revert series; generalize (horner rnd coefficients (reduced x)); intros m series.
pose proof (exp_pos x) as positive; pose proof (exp_pos (power x * ln 2)) as scale.
pose proof (Rabs_pos x).
assert ((1 - 5.5 * U) * exp t * exp x <= m * exp (power x * ln 2) <= (1 + 5.5 * U) * exp t * exp x)
  as product by (rewrite !Rmult_assoc, <- split; clear - series scale; nra).
assert (1 - exp_error x <= (1 - 5.5 * U) * exp t /\ (1 + 5.5 * U) * exp t <= 1 + exp_error x)
  as total by (unfold exp_error, U in *; lra).
apply Rabs_le; clear - positive product total; nra.
Qed.
