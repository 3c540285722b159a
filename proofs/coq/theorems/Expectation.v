(** Expectation, for the theorems about weights and losses: a positive linear functional that
    leaves constants alone. The integral against any probability measure is one. *)

From Certcp Require Import Prelude.
From Certcp Require Export Exchangeable.
Local Open Scope ring_scope.

Record expectation (R : realFieldType) (Outcome : Type) := Expectation {
  integrable : (Outcome -> R) -> Prop;
  mean :> (Outcome -> R) -> R;

  mean_constant : forall c, integrable (fun=> c) /\ mean (fun=> c) = c;
  mean_scale : forall c f, integrable f ->
    integrable (fun o => c * f o) /\ mean (fun o => c * f o) = c * mean f;
  mean_add : forall f g, integrable f -> integrable g ->
    integrable (fun o => f o + g o) /\ mean (fun o => f o + g o) = mean f + mean g;
  mean_le : forall f g, integrable f -> integrable g ->
    (forall o, f o <= g o) -> mean f <= mean g }.

Section Exchangeable.
Context {R : realFieldType} {Point : Type} {n : nat} (E : expectation R (sample Point n)).

(** Reordering the points changes no mean. *)
Definition exchangeable_mean := forall order f,
  integrable E f -> integrable E (f \o reorder order) /\ E (f \o reorder order) = E f.

Hypothesis E_exchangeable : exchangeable_mean.

Lemma mean_over_choices f (choices : seq 'I_n.+1) : integrable E f -> exists total,
  [/\ integrable E total, E total = E f *+ size choices &
      forall x, total x = \sum_(t <- choices) f (as_new t x)].
Proof.
move=> fin; elim: choices => [|t rest [total [rest_fin rest_mean sums]]].
  by have [? ?] := mean_constant E 0; exists (fun=> 0); split=> // x; rewrite big_nil.
have [one_fin same] := E_exchangeable (tperm t ord_max) fin.
have [both_fin both] := mean_add one_fin rest_fin.
exists (fun x => f (as_new t x) + total x); split=> // [|x]; last by rewrite big_cons sums.
by rewrite both same rest_mean mulrS.
Qed.

(** What holds in every bag, summed over the choices of the new point, holds on average. *)
Theorem bag_reduction_mean f g : integrable E f -> integrable E g ->
  (forall x, \sum_t f (as_new t x) <= \sum_t g (as_new t x)) -> E f <= E g.
Proof.
move=> /(mean_over_choices (enum 'I_n.+1))[F [F_fin F_mean F_sum]].
move=> /(mean_over_choices (enum 'I_n.+1))[G [G_fin G_mean G_sum]] bags.
rewrite -(@ler_pmuln2r _ (size (enum 'I_n.+1))) -?F_mean -?G_mean ?size_enum_ord //.
by apply: mean_le => // x; rewrite F_sum G_sum !big_enum.
Qed.
End Exchangeable.

(** Such means exist: take any bag in random order. *)
Theorem random_order (R : realFieldType) Point n (bag : sample Point n) :
  exists E : expectation R (sample Point n), exchangeable_mean E /\ forall f, integrable E f.
Proof.
pose average (f : sample Point n -> R) := (\sum_order f (reorder order bag)) / n.+1`!%:R.
unshelve eexists (@Expectation R _ (fun=> True) average _ _ _ _).
- by move=> c;
  rewrite /average sumr_const card_Sn -[c *+ _]mulr_natr mulfK // pnatr_eq0 -lt0n fact_gt0.
- by move=> c f _; rewrite /average -mulr_sumr mulrA.
- by move=> f g _ _; rewrite /average big_split mulrDl.
- by move=> f g _ _ le; rewrite ler_wpmul2r ?invr_ge0 ?ler0n ?ler_sum.
split=> // order f _; split=> //=; congr (_ / _); rewrite [RHS](reindex_inj (mulgI order)).
by apply: eq_bigr => o _ /=; congr (f _); apply/ffunP => i; rewrite !ffunE permM.
Qed.
