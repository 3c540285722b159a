(** The conformal p-value.

    Entry p-value: P(p <= u) <= u; not the uniform law without ties.
    Entry p-value-threshold: all of it. *)

From Certcp Require Import Prelude.
From Certcp Require Export Bags.
Local Open Scope ring_scope.

Section PValue.
Context {R : realFieldType} {d : unit} {T : orderType d}.

(** (1 + the number of scores >= s) / (n + 1). *)
Definition p_value (scores : seq T) (s : T) : R :=
  (count (>= s)%O scores).+1%:R / (size scores).+1%:R.

(** k is ceil((n + 1)(1 - alpha)): the ranks that reach 1 - alpha are those from k on. *)
Definition is_marginal_rank n (alpha : R) k :=
  forall j, (1 - alpha <= j%:R / n.+1%:R) = (k <= j)%nat.

(** The p-value exceeds alpha exactly when the score is at most the threshold. *)
Theorem p_value_threshold scores s alpha k : is_marginal_rank (size scores) alpha k ->
  (alpha < p_value scores s) = covers k scores s.
Proof.
move=> least; rewrite covers_count ltnNge -least -ltNge ltr_subr_addr -ltr_subr_addl.
congr (_ < _); apply/eqP; rewrite eq_sym subr_eq -mulrDl -natrD addSn addnC.
rewrite (eq_count (fun y => leNgt s y)) (count_predC (< s)%O).
by rewrite divff // pnatr_eq0.
Qed.

Context {n : nat} (P : probability R (sample T n)).
Hypothesis P_exchangeable : exchangeable P.
Hypothesis comparisons : comparisons_are_events P.

Lemma event_p_value u : event P (fun x => p_value (calibration x) (new x) <= u).
Proof.
apply: eq_event (event_at_least comparisons (fun c => c.+1%:R / n.+1%:R <= u)) => x.
by rewrite /p_value size_calibration.
Qed.

(** The p-value is super-uniform: P(p <= u) <= u. *)
Theorem p_value_super_uniform u : 0 <= u ->
  P (fun x => p_value (calibration x) (new x) <= u) <= u.
Proof.
move=> u0; rewrite -[X in _ <= X](@mulfK _ n.+1%:R) ?pnatr_eq0 //.
apply: bag_reduction => // [|x]; first exact: event_p_value.
set small := [set t | _]; have [->|[t0 inside]] := set_0Vmem small.
  by rewrite cards0 mulr_ge0 ?ler0n.
have [last + largest] :=
  arg_maxnP (fun t => at_least (as_new t x)) (inside : (fun t => t \in small) t0).
rewrite inE /p_value size_calibration ler_pdivr_mulr ?ltr0n //; apply: le_trans.
rewrite ler_nat; apply: leq_trans (few_at_the_top x _).
by apply/subset_leq_card/subsetP => t /largest; rewrite inE.
Qed.
End PValue.
