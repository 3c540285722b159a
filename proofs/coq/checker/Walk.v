(** Enclose the sum of the weights below j, counting the weight at j as [unit].

    The walk goes down from j, one ratio at a time, and rounds outward. It is sound wherever it
    stops and whatever the unit is. A larger unit goes deeper and gives tighter bounds; a unit that
    makes every division exact gives the exact sum. *)

From Coq Require Import ZArith.
From Bignums Require Import BigZ.
From Certcp Require Import Prelude.
From Certcp Require Export Weights.
Delimit Scope Z_scope with ZZ.

(** * The program *)

(** At weight m, the next ratio is top / bottom = m c / ((n + 1 - m) a). *)
Record state := State { top : bigZ; bottom : bigZ; term_lower : bigZ; term_upper : bigZ;
                        sum_lower : bigZ; sum_upper : bigZ }.

Definition divide_up (x y : bigZ) := (BigZ.pred (x + y) / y)%bigZ.

Definition step (a c : bigZ) (s : state) : state :=
  let: State top bottom lower upper lower_sum upper_sum := s in
  let lower := (lower * top / bottom)%bigZ in
  let upper := divide_up (upper * top)%bigZ bottom in
  State (top - c)%bigZ (bottom + a)%bigZ lower upper
        (lower_sum + lower)%bigZ (upper_sum + upper)%bigZ.

(** Stop at weight 0, or once the terms are too small to count or the sum is past [enough]. *)
Definition goes_on (enough : bigZ) (s : state) : bool :=
  [&& (BigZ.zero <? top s)%bigZ, (BigZ.zero <? term_lower s)%bigZ & (sum_lower s <? enough)%bigZ].

(** Up to 2^depth steps; and whether more are wanted. *)
Fixpoint run a c enough depth s : state * bool :=
  if depth is half.+1 then
    let: (halfway, more) := run a c enough half s in
    if more then run a c enough half halfway else (halfway, false)
  else if goes_on enough s then (step a c s, true) else (s, false).

(** A lower bound, and an upper bound unless the walk stopped while the weights still rose. *)
Definition enclose (n a c j unit enough : bigZ) : bigZ * option bigZ :=
  let start := State (j * c)%bigZ ((BigZ.succ n - j) * a)%bigZ unit unit BigZ.zero BigZ.zero in
  let: State top bottom _ upper lower_sum upper_sum := (run a c enough 64 start).1 in
  (lower_sum, if (top <? bottom)%bigZ
              then Some (upper_sum + divide_up (upper * top) (bottom - top))%bigZ else None).

(** * Its proof *)

Notation int := Z.of_nat.
Notation value := BigZ.to_Z.
Definition big (x : nat) := BigZ.of_Z (int x).

Definition valueE := (BigZ.spec_of_Z, BigZ.spec_add, BigZ.spec_sub, BigZ.spec_mul, BigZ.spec_div,
  BigZ.spec_pred, BigZ.spec_succ, BigZ.spec_ltb, BigZ.spec_leb, BigZ.spec_0).

(** [bounds] encloses [exact / scale]. *)
Definition encloses (bounds : bigZ * option bigZ) (exact scale : Z) : Prop :=
  (value bounds.1 * scale <= exact)%ZZ /\
  if bounds.2 is Some upper then (exact <= value upper * scale)%ZZ else True.

Section Rounding.
Local Open Scope Z_scope.
Variables (scale old new p q : Z).
Hypotheses (scale0 : 0 <= scale) (p0 : 0 <= p) (q0 : 0 < q).

Lemma round_down x : x * scale <= old -> old * p <= new * q -> x * p / q * scale <= new.
Proof.
move=> /(Z.mul_le_mono_nonneg_r _ _ _ p0) before ratio; apply/(Z.mul_le_mono_pos_r _ _ _ q0).
have := Z.mul_le_mono_nonneg_r _ _ _ scale0 (Z.mul_div_le (x * p) q q0).
by move: (_ / q) => y; lia.
Qed.

Lemma round_up x : old <= x * scale -> new * q <= old * p -> new <= (x * p + q - 1) / q * scale.
Proof.
move=> /(Z.mul_le_mono_nonneg_r _ _ _ p0) before ratio; apply/(Z.mul_le_mono_pos_r _ _ _ q0).
have := Z.mul_succ_div_gt (x * p + q - 1) q q0; move: (_ / q) => y rounded.
have /(Z.mul_le_mono_nonneg_r _ _ _ scale0) : x * p <= q * y by lia.
lia.
Qed.
End Rounding.

Section Soundness.
Variables (n a c j : nat) (unit enough : bigZ).
Hypotheses (a0 : 0 < a) (jn : j <= n) (unit0 : (0 <= value unit)%ZZ).

Let scale := int (weight n a c j).
Let term m := (value unit * int (weight n a c m))%ZZ.
Let below m := (value unit * int (weight_below n a c m))%ZZ.

Definition invariant (s : state) := exists m, [/\ m <= j,
  value (top s) = int (m * c), value (bottom s) = int ((n.+1 - m) * a),
  (value (term_lower s) * scale <= term m <= value (term_upper s) * scale)%ZZ &
  (value (sum_lower s) * scale <= below j - below m <= value (sum_upper s) * scale)%ZZ].

Lemma step_keeps s : goes_on enough s -> invariant s -> invariant (step (big a) (big c) s).
Proof.
case: s => p q lower upper lower_sum upper_sum /andP[+ _] [m []] /=;
  rewrite !valueE => + + is_p is_q.
rewrite is_p; case: m is_p is_q => // m is_p; rewrite subSS => is_q _ mj [above under] sums.
have mn : m < n by exact: leq_trans jn.
have q0 : (0 < int ((n - m) * a))%ZZ by apply/(inj_lt 0)/ssrnat.ltP; rewrite muln_gt0 subn_gt0 mn.
have ratio : (term m.+1 * int (m.+1 * c) = term m * int ((n - m) * a))%ZZ.
  by rewrite -!Z.mul_assoc -!Nat2Z.inj_mul !multE weight_ratio.
have down := round_down (Zle_0_nat _) (Zle_0_nat _) q0 above (Z.eq_le_incl _ _ ratio).
have up := round_up (Zle_0_nat _) (Zle_0_nat _) q0 under (Z.eq_le_incl _ _ (esym ratio)).
have next : (below m.+1 = below m + term m)%ZZ by rewrite /below /term weight_belowS; lia.
exists m; rewrite /= /divide_up !valueE is_p is_q; split=> //; first exact: ltnW.
- by rewrite mulSn; clear; lia.
- by rewrite (subSn (ltnW mn)) mulSn; clear; lia.
move: down up sums; rewrite next -/scale; move: (_ / _)%ZZ (_ / _)%ZZ => x y.
by move: (below j) (below m) (term m) (scale); clear; lia.
Qed.

Lemma run_keeps depth s : invariant s -> invariant (run (big a) (big c) enough depth s).1.
Proof.
elim: depth s => [|half IH] s /=; first by case: ifP => // /step_keeps.
by move=> /IH; case: run => halfway [/IH|].
Qed.

Theorem enclose_sound from : value from = int j ->
  encloses (enclose (big n) (big a) (big c) from unit enough) (below j) scale.
Proof.
move=> is_j; rewrite /enclose; set start := State _ _ _ _ _ _;
  have /(run_keeps 64) : invariant start.
  exists j; rewrite /start [top _]/= [bottom _]/= [sum_lower _]/= [sum_upper _]/= !valueE is_j.
  by split=> //=; rewrite /term -/scale ?Nat2Z.inj_mul; try congr (_ * _)%ZZ; lia.
case: (run _ _ _ _ _).1 => p q lower upper lower_sum upper_sum [m /= [mj is_p is_q [_ under] sums]].
have rest0 : (0 <= below m)%ZZ by apply: Z.mul_nonneg_nonneg => //; exact: Zle_0_nat.
split=> /=; first by lia.
rewrite valueE; case: Z.ltb_spec => // /Z.lt_0_sub falling; rewrite /divide_up !valueE.
have geometric : (below m * (value q - value p) <= term m * value p)%ZZ.
  have /ssrnat.leP/inj_le/(Z.mul_le_mono_nonneg_l _ _ _ unit0) :=
    geometric_rest a c (leq_trans mj jn).
  rewrite is_p is_q weight_belowS /below /term; move: (m * c) (_ * a) => x y.
  by clear; lia.
have p0 : (0 <= value p)%ZZ by rewrite is_p; exact: Zle_0_nat.
have := round_up (Zle_0_nat _) p0 falling under geometric; rewrite -/scale /Z.pred -/(Z.sub _ 1).
by move: (_ / _)%ZZ (below j) (below m) (scale) sums; clear; lia.
Qed.
End Soundness.
