(** Conformal risk control in expectation, after Angelopoulos, Bates, Fisch, Lei and Schuster
    (arXiv:2208.02814). *)

From Certcp Require Import Prelude.
From Certcp Require Export Expectation.
Local Open Scope ring_scope.

Section RiskControl.
Context {R : realFieldType} {Point : Type} {n : nat}.

(** The candidates are 0, ..., last, least cautious first. *)
Variables (last : nat) (loss : Point -> nat -> R) (bound alpha : R).

(** The first candidate with (total loss + bound) / (n + 1) <= alpha, or else the last. *)
Definition chosen (points : seq Point) : nat :=
  find (fun j => (\sum_(z <- points) loss z j + bound) / n.+1%:R <= alpha) (iota 0 last).

Hypothesis loss_falls : forall z i j, (i <= j <= last)%nat -> loss z j <= loss z i.
Hypothesis loss_bounded : forall z j, (j <= last)%nat -> loss z j <= bound.
Hypothesis last_is_safe : forall z, loss z last <= alpha.

(** The expected loss of the chosen candidate on a new point is at most alpha. *)
Theorem risk_control (E : expectation R (sample Point n)) :
  let new_loss x := loss (new x) (chosen (calibration x)) in
  exchangeable_mean E -> integrable E new_loss -> E new_loss <= alpha.
Proof.
move=> new_loss exch fin; have [fin_alpha <-] := mean_constant E alpha.
apply: bag_reduction_mean => // x.
(* Whichever point is new, the choice is safe for the whole bag. Take the least such choice. *)
pose choice t := chosen (calibration (as_new t x)).
have in_range t : (choice t <= last)%nat by rewrite -[X in (_ <= X)%nat](size_iota 0) find_size.
have [t _ least] := @arg_minnP _ ord0 xpredT choice isT.
apply: (@le_trans _ _ (\sum_i loss (x i) (choice t))).
  by apply: ler_sum => i _; rewrite /new_loss new_as_new loss_falls // least ?in_range.
have := in_range t; rewrite leq_eqVlt => /orP[/eqP ->|early]; first exact: ler_sum.
have := early; rewrite -[X in (_ < X)%nat](size_iota 0) -has_find => /(nth_find 0%nat).
rewrite nth_iota // add0n ler_pdivr_mulr ?ltr0n // sumr_const card_ord mulr_natr; apply: le_trans.
by rewrite -(big_as_new _ (loss^~ (choice t)) t) /= addrC ler_add2l loss_bounded.
Qed.
End RiskControl.
