(** The main theorems in the terms of MathComp-Analysis: real scores, Borel sets and countably
    additive measures. This shows that our hypotheses ask no more than the textbook's. *)

From Certcp Require Import Prelude.
From mathcomp Require Import rat interval.
From mathcomp.classical Require Import boolp classical_sets functions.
From mathcomp.analysis Require Import reals ereal signed topology normedtype sequences measure
  lebesgue_measure.
From Certcp Require Import SplitCoverage PacBound.
Import numFieldNormedType.Exports.
Local Open Scope classical_set_scope.
Local Open Scope ring_scope.

(** * Every probability measure is a [probability] *)

Section Measure.
Context {R : realType} {d : measure_display} {Outcome : measurableType d}.
Variable mu : {measure set Outcome -> \bar R}.
Hypothesis total : mu setT = 1%E.

Lemma measure_finite A : measurable A -> mu A = (fine (mu A))%:E.
Proof.
move=> mA; rewrite fineK // ge0_fin_numE // (@le_lt_trans _ _ 1%E) ?ltey // -total.
by apply: le_measure; rewrite ?inE.
Qed.

Lemma set_not (A : pred Outcome) : [set o | ~~ A o] = ~` [set o | A o].
Proof. by apply/seteqP; split=> o /negP. Qed.

Lemma set_and (A B : pred Outcome) : [set o | A o && B o] = [set o | A o] `&` [set o | B o].
Proof. by apply/seteqP; split=> o /andP. Qed.

Definition of_measure : probability R Outcome.
Proof.
have everything : [set _ : Outcome | true] = setT by apply/seteqP.
refine (@Probability R Outcome (fun A => measurable [set o | A o])
                               (fun A => fine (mu [set o | A o])) _ _ _ _ _ _ _ _).
- by move=> A B /funext ->.
- by move=> A B /funext ->.
- by rewrite everything.
- by move=> A; rewrite set_not; exact: measurableC.
- by move=> A B; rewrite set_and; exact: measurableI.
- by move=> A _; exact: fine_ge0.
- by rewrite everything total.
move=> A B mA mB;
  rewrite (set_and A B) (set_and A (fun o => ~~ B o)) set_not (measureDI mu mA mB) /=.
by rewrite (measure_finite (measurableI _ _ mA mB)) (measure_finite (measurableD mA mB)) addrC.
Defined.
End Measure.

Section RealScores.
Variable R : realType.

(** * R^m, with the sigma-algebra that its coordinates generate *)

Canonical vector_pointedType m := PointedType {ffun 'I_m -> R} [ffun=> 0].

Definition cylinders m : set (set {ffun 'I_m -> R}) :=
  [set A | exists i (B : set R), measurable B /\ A = [set x : {ffun 'I_m -> R} | B (x i)]].
Definition vectors m := [the measurableType _ of salgebraType (@cylinders m)].

Lemma measurable_coordinate m i : measurable_fun setT (fun x : vectors m => x i).
Proof. by move=> _ B mB; rewrite setTI; apply: sub_sigma_algebra; exists i, B. Qed.

Lemma measurable_reorder n order :
  measurable_fun setT (reorder order : vectors n.+1 -> vectors n.+1).
Proof.
apply: (@measurability _ _ (vectors n.+1) (vectors n.+1) _ _ (@cylinders n.+1)) => //.
move=> _ [_ [i [B [mB ->]]] <-]; rewrite setTI; apply: sub_sigma_algebra; exists (order i), B.
by split=> //; apply/funext => x /=; rewrite ffunE.
Qed.

(** * Split coverage, under any exchangeable probability measure on R^(n + 1) *)

Theorem split_coverage_real n (mu : {measure set (vectors n.+1) -> \bar R}) k : mu setT = 1%E ->
  (forall order (B : set (vectors n.+1)), measurable B -> mu (reorder order @^-1` B) = mu B) ->
  (k <= n.+1)%nat -> ((k%:R / n.+1%:R)%:E <= mu [set x | covered k x])%E.
Proof.
move=> total invariant kn; pose P : probability R (sample R n) := of_measure total.
have exch : exchangeable P.
  move=> order A mA; split; last exact: congr1 (invariant order _ mA).
  by have := measurable_reorder order measurableT mA; rewrite setTI.
have comparisons : comparisons_are_events P.
  move=> i j; have := measurable_funB (measurable_coordinate j) (measurable_coordinate i).
  move=> /(_ measurableT _ (measurable_itv `]0, +oo[)); rewrite setTI /=; congr measurable.
  by apply/funext => x /=; rewrite in_itv /= andbT subr_gt0.
by rewrite (measure_finite total (event_covered comparisons k)) lee_fin (split_coverage exch).
Qed.

(** * The PAC bound, for independent draws from any probability measure on the real line *)

Let line := [the measurableType _ of Real.sort R].

Theorem real_law_regular (law : {measure set line -> \bar R}) (total : law setT = 1%E) :
  regular (of_measure total : probability R R).
Proof.
apply: measure_regular.
- exists (fun m => ratr (odflt (0 : rat) (unpickle m))) => x y /rat_in_itvoo[q between].
  by exists (pickle q); rewrite pickleK /= !(itvP between).
- by move=> A half; apply: is_interval_measurable => x y _ Ay z /andP[_ /half]; apply.
move=> B A c mB rising union small; pose F m := [set x : line | B m x].
have is_union : [set x : line | A x] = \bigcup_m F m.
  apply/seteqP; split=> x /=; last by case=> m _; apply: contraTT => /union.
  apply: contraPP => none; apply/negP/union => m; apply/negP => inside.
  by apply: none; exists m.
have mA : measurable (\bigcup_m F m) by exact: bigcupT_measurable.
rewrite /= is_union -lee_fin -measure_finite //.
have increasing : nondecreasing_seq F by apply/nondecreasing_seqP => m; apply/subsetPset/rising.
apply: cvge_to_le (@nondecreasing_cvg_mu _ _ _ law F mB mA increasing) _.
by apply: nearW => m /=; rewrite (measure_finite total (mB m)) lee_fin small.
Qed.

Theorem pac_bound_real n (law : {measure set line -> \bar R})
    (mu : {measure set (vectors n) -> \bar R}) k (p : R) :
  law setT = 1%E -> mu setT = 1%E ->
  (forall A : 'I_n -> set line, (forall i, measurable (A i)) ->
     fine (mu [set x : vectors n | forall i, A i (x i)]) = \prod_i fine (law (A i))) ->
  0 < p <= 1 ->
  fine (mu [set x : vectors n | fine (law [set s : line | covers k (codom x) s]) < p])
    <= tail n k p.
Proof.
move=> law_total total independent p01.
apply: (@pac_bound _ _ _ n (of_measure law_total : probability R R) (of_measure total)) => //.
  move=> A mA; split.
    by apply: event_forall => i; have := measurable_coordinate i measurableT (mA i); rewrite setTI.
  by rewrite /= -independent //; congr (fine (mu _)); apply/seteqP; split=> x /forallP.
exact: real_law_regular.
Qed.
End RealScores.
