(** An audit needs only the number of calibration rows that a deployed rule covers.

    The rule may be any that accepts, with a score, every smaller one. Its threshold, and
    whether it is strict, need not be known. *)

From Certcp Require Import Prelude.
From Certcp Require Export SplitCoverage.

Section CoveredRows.
Context {d : unit} {T : orderType d}.
Implicit Types (scores : seq T) (accepts : pred T).

(** The rule covers k rows exactly when it accepts all that the threshold of rank k accepts. *)
Theorem covered_rows accepts scores k : half_line accepts -> k <= size scores ->
  k <= count accepts scores <-> subpred (covers k scores) accepts.
Proof.
move=> half kn; rewrite /covers; case: thresholdP => [->|past|t counts] //; first by lia.
by rewrite -counts //; split=> [accepted x /half|]; apply=> //; exact: lexx.
Qed.

(** The same for a lower end, which accepts, with a score, every larger one. *)
Theorem covered_rows_from_below accepts scores r : half_line (predC accepts) ->
  count (predC accepts) scores < r ->
  forall x, (threshold r scores <= Finite x)%O -> accepts x.
Proof.
move=> half few x; rewrite threshold_le_count; apply: contraTT => refused; rewrite -ltnNge.
by apply: leq_ltn_trans few; apply: sub_count => y /half; apply.
Qed.

(** A procedure that covers k rows of every calibration set covers a new score with probability
    at least k / (n + 1). *)
Theorem covered_rows_coverage R n (P : probability R (sample T n)) (rule : seq T -> pred T) k :
  let accepted x := rule (calibration x) (new x) in
  exchangeable P -> comparisons_are_events P -> event P accepted -> k <= n ->
  (forall scores, size scores = n -> half_line (rule scores) /\ k <= count (rule scores) scores) ->
  (k%:R / n.+1%:R <= P accepted)%R.
Proof.
move=> accepted exch comparisons e kn passes.
apply: le_trans (split_coverage exch comparisons (leqW kn)) _.
apply: chance_le => // [|x]; first exact: event_covered.
have [half] := passes _ (size_calibration x).
by move=> /(covered_rows half); apply; rewrite size_calibration.
Qed.
End CoveredRows.
