(** Split conformal prediction covers, under every exchangeable law and whatever the ties.

    Entry split-coverage: the bound, and equality without ties; not within groups. *)

From Certcp Require Import Prelude.
From Certcp Require Export Bags.
Local Open Scope ring_scope.

Section SplitCoverage.
Context {R : realFieldType} {d : unit} {T : orderType d} {n : nat}.

(** The new score is at most the k-th smallest calibration score. *)
Definition covered k (x : sample T n) : bool := covers k (calibration x) (new x).

Variable P : probability R (sample T n).
Hypothesis P_exchangeable : exchangeable P.
Hypothesis comparisons : comparisons_are_events P.

Lemma event_covered k : event P (covered k).
Proof.
by apply: eq_event (event_below comparisons (fun b => b < k)%nat) => x;
  rewrite /covered covers_count.
Qed.

(** Rank k covers with probability at least k / (n + 1). *)
Theorem split_coverage k : (k <= n.+1)%nat -> k%:R / n.+1%:R <= P (covered k).
Proof.
move=> kn; apply: bag_reduction_below => // [|x]; first exact: event_covered.
rewrite addnC -leq_subRL //; apply: leq_trans (few_above x k).
by apply/eq_leq/eq_card => t; rewrite !inE /covered covers_count -leqNgt.
Qed.

(** If ties have probability 0, it covers exactly that. *)
Theorem split_coverage_exact k : (k <= n.+1)%nat -> P no_ties = 1 ->
  P (covered k) = k%:R / n.+1%:R.
Proof.
move=> kn sure; apply/le_anti; rewrite split_coverage // andbT.
apply: (bag_reduction_almost _ (event_no_ties comparisons) sure (event_covered k)) => // x distinct.
rewrite ler_nat; apply: leq_trans (few_at_the_bottom x k).
by apply/eq_leq/eq_card => t; rewrite !inE /covered covers_count -no_ties_below.
Qed.

(** So any rank with k / (n + 1) >= 1 - alpha covers at least 1 - alpha. *)
Corollary marginal_coverage (alpha : R) k : 0 <= alpha ->
  1 - alpha <= k%:R / n.+1%:R -> 1 - alpha <= P (covered k).
Proof.
move=> alpha0 enough; case: (leqP k n.+1) => [/split_coverage|past]; first exact: le_trans.
rewrite (eq_chance (fun=> true)) ?chance_all ?ger_addl ?oppr_le0 // => x.
by rewrite /covered covers_count -/(below x); have := below_at_least x; lia.
Qed.
End SplitCoverage.
