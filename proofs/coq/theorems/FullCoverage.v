(** Full conformal prediction covers, for any symmetric score.

    Entry full-coverage: at least 1 - alpha; not the equality case or signed residuals. *)

From Certcp Require Import Prelude.
From Certcp Require Export PValue.
Local Open Scope ring_scope.

Section FullCoverage.
Context {R : realFieldType} {d : unit} {T : orderType d} {X Y : Type} {n : nat}.

(** Fit a model to all n + 1 points, in any way, and give each point a score. *)
Variable score : sample (X * Y) n -> sample T n.

(** Reordering the points only reorders their scores. *)
Definition symmetric_score :=
  forall order data, score (reorder order data) = reorder order (score data).

(** The data, with a candidate y for the new point's label. The true label is not looked at. *)
Definition with_label (y : Y) (data : sample (X * Y) n) : sample (X * Y) n :=
  [ffun i => if i == ord_max then ((new data).1, y) else data i].

(** The prediction set: the candidates whose p-value, after refitting, exceeds alpha. *)
Definition full_set (alpha : R) data : pred Y := fun y =>
  let scores := score (with_label y data) in alpha < p_value (calibration scores) (new scores).

(** It holds the true label with probability at least 1 - alpha. *)
Theorem full_coverage (P : probability R (sample (X * Y) n)) alpha :
  exchangeable P -> symmetric_score -> comparisons_are_events (law_of score P) -> 0 <= alpha ->
  1 - alpha <= P (fun data => full_set alpha data (new data).2).
Proof.
move=> exch symmetric comparisons alpha0.
have scores_exchangeable : exchangeable (law_of score P).
  move=> order A /(exch order) [e same] /=; rewrite -same.
  by split; [apply: eq_event e | apply: eq_chance] => data /=; rewrite symmetric.
have true_label data : with_label (new data).2 data = data.
  by apply/ffunP => i; rewrite ffunE -surjective_pairing; case: eqP => // ->.
have := p_value_super_uniform scores_exchangeable comparisons alpha0.
move=> /(ler_sub (lexx 1)); rewrite -(chance_not (event_p_value comparisons alpha)).
by congr (_ <= _); apply: (@eq_chance _ _ P) => data; rewrite /full_set true_label ltNge.
Qed.
End FullCoverage.
