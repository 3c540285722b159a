(** The checker for audits, and what follows from each verdict. *)

From Coq Require Import QArith.
From Certcp Require Import Prelude.
From Certcp Require Export AuditClaims CheckRanks.
From Certcp Require Import CoveredRows.
Local Open Scope N_scope.

Definition check_audit a promise : bool :=
  [&& check_rank promise (size_claimed a) (required_rank a),
      counts_are_right a & verdict_is_right a].

Theorem check_audit_sound a promise : check_audit a promise = true -> audit_is_true a promise.
Proof. by move=> /and3P[/check_rank_sound]. Qed.

Theorem audit_fails a promise :
  audit_is_true a promise -> verdict a = Invalid -> rejects_too_much a.
Proof. by move=> [_ _]; rewrite /verdict_is_right => + invalid; rewrite invalid. Qed.

Section Passing.
Variables (R : realFieldType) (a : audit).
Let accepts_real e : pred (extended R) := satisfies <=%O (sign_of e) (real_number (bound e)).
Let real_scores : list (extended R) := map real_number (scores a).

Lemma accepts_real_number e x : accepts_real e (real_number x) = accepts e x.
Proof.
have same u v : (@real_number R u <= real_number v)%O = number_le u v.
  by case: u v => [|u|] [|v|] //; exact: real_le.
by rewrite /accepts_real /accepts /satisfies !same.
Qed.

Lemma end_half_line e : half_line (if is_upper e then accepts_real e else predC (accepts_real e)).
Proof.
rewrite /accepts_real /is_upper /satisfies => x y xy.
by case: (sign_of e); rewrite /= ?negbK -?ltNge;
  [exact: le_trans | exact: le_lt_trans.. | exact: le_trans].
Qed.

Lemma endless_accepts e x : List.In e (ends a) -> can_occur a x -> endless a e -> accepts_real e x.
Proof.
move=> inside [capped /(_ e inside) finite] /orP[|/[dup] /finite].
  rewrite -accepts_real_number; have := @end_half_line e; case: is_upper => half; first exact: half.
  by apply: contraTT; exact: (half MinusInf).
rewrite /assumes_finite /accepts_real.
by case: (sign_of e) (bound e) => -[|t|] //; case: (x) => //; rewrite eqxx.
Qed.

Lemma end_accepts e r s x : List.In e (ends a) -> can_occur a x ->
  N.of_nat (size (scores a)) = size_claimed a ->
  (if is_upper e then s <= size_claimed a + 1 - rejects a e else rejects a e <= r) ->
  between (N.to_nat r) (N.to_nat s) real_scores x -> accepts_real e x.
Proof.
move=> inside possible is_n; rewrite /rejects; case endless_e : (endless a e).
  by move=> _ _; exact: endless_accepts.
have -> : size (within a e) = count (accepts_real e) real_scores.
  by rewrite size_filter count_map; apply: eq_count => y; exact/esym/accepts_real_number.
have := count_predC (accepts_real e) real_scores; have := @end_half_line e.
rewrite -is_n -(size_map (@real_number R)) -/real_scores.
case: is_upper => half both ranks /andP[from to].
  have enough : (N.to_nat s <= count (accepts_real e) real_scores)%nat by lia.
  exact: (covered_rows half (leq_trans enough (count_size _ _))).1 to.
apply: covered_rows_from_below half _ _ from.
by move: both ranks; move: (count _ _) (count _ _) (size _); clear; lia.
Qed.
End Passing.

Lemma total_bounds_each (f : rule_end -> N) (side : pred rule_end) e items :
  List.In e items -> side e -> f e <= total [seq f x | x <- items & side x].
Proof.
move=> + on_side; elim: items => // first items IH [->|/IH] /=; first by rewrite on_side /=; lia.
by case: ifP => //=; lia.
Qed.

Lemma total_by_side (f : rule_end -> N) (side : pred rule_end) items : total (map f items) =
  total [seq f x | x <- items & side x] + total [seq f x | x <- items & ~~ side x].
Proof. by elim: items => //= x items ->; case: (side x) => /=; lia. Qed.

Theorem audit_passes a promise : audit_is_true a promise ->
  (if verdict a is Invalid then false else true) = true -> accepts_enough a.
Proof.
move=> [_ /andP[/N.eqb_eq is_n _] right] passing.
have : ~~ rejects_too_much a.
  by move: passing right; rewrite /verdict_is_right; case: (verdict a) => // _ /andP[].
rewrite /rejects_too_much (total_by_side _ is_upper) => room; split; first by lia.
move=> R x possible + e inside; apply: end_accepts => //.
case: ifP => [|/negbT] side; last exact: (@total_bounds_each _ (fun e => ~~ is_upper e)).
exact/N.sub_le_mono_l/total_bounds_each.
Qed.
