(** No smaller rank covers 1 - alpha.

    Entry rank-minimal: a smaller rank fails without ties, and such a law exists. *)

From Certcp Require Import Prelude.
From Certcp Require Export SplitCoverage.
Local Open Scope ring_scope.

(** A rank with k / (n + 1) < 1 - alpha under-covers under every exchangeable law without ties. *)
Theorem rank_minimal R d (T : orderType d) n (P : probability R (sample T n)) (alpha : R) k :
  exchangeable P -> comparisons_are_events P -> P no_ties = 1 -> 0 <= alpha ->
  k%:R / n.+1%:R < 1 - alpha -> P (covered k) < 1 - alpha.
Proof.
move=> exch comparisons sure alpha0 short; rewrite split_coverage_exact //.
rewrite -(ler_nat R) -[n.+1%:R]mul1r -ler_pdivr_mulr ?ltr0n //.
by rewrite (le_trans (ltW short)) // ger_addl oppr_le0.
Qed.

(** There is such a law at every n: the scores 0, ..., n in random order. *)
Theorem law_without_ties R n : exists P : probability R (sample nat n),
  [/\ exchangeable P, comparisons_are_events P & P no_ties = 1].
Proof.
pose mass (_ : 'S_n.+1) : R := n.+1`!%:R^-1.
have nonnegative o : 0 <= mass o by rewrite invr_ge0 ler0n.
have total : \sum_o mass o = 1.
  by rewrite sumr_const card_Sn -[LHS]mulr_natr mulVf // pnatr_eq0 -lt0n fact_gt0.
pose scores (o : 'S_n.+1) : sample nat n := [ffun i => val (o i)].
exists (law_of scores (finite_law nonnegative total)); split=> //=.
  move=> order A _; split=> //=; rewrite [RHS](reindex_inj (mulgI order)).
  by apply: eq_bigl => o /=; congr (A _); apply/ffunP => i; rewrite !ffunE permM.
rewrite -total; apply: eq_bigl => o; apply/forallP => i; apply/forallP => j.
by rewrite !ffunE val_eqE (inj_eq perm_inj) implybb.
Qed.
