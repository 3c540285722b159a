(** The threshold of rank k, and what it accepts. Scores come from any totally ordered set. *)

From Certcp Require Import Prelude.
From Certcp Require Export Extended.

Section Threshold.
Context {d : unit} {T : orderType d}.
Implicit Types (scores : seq T) (x : T).

(** S(k): the k-th smallest of n scores, with S(0) = -inf and S(n + 1) = +inf. *)
Definition threshold k scores : extended T :=
  nth PlusInf (MinusInf :: map (@Finite T) (sort <=%O scores)) k.

(** The accept rule: score <= threshold. *)
Definition covers k scores x : bool := (Finite x <= threshold k scores)%O.

(** The two-sided accept rule: S(r) <= score <= S(s). *)
Definition between r s scores x : bool :=
  (threshold r scores <= Finite x <= threshold s scores)%O.

(** A half-line holds, with any score, every smaller one. *)
Definition half_line (A : pred T) := forall x y, (x <= y)%O -> A y -> A x.

(** * Every question about S(k) is a question about a count *)

Lemma half_line_le x : half_line (<= x)%O.
Proof. by move=> y z; exact: le_trans. Qed.

Lemma half_line_lt x : half_line (< x)%O.
Proof. by move=> y z; exact: le_lt_trans. Qed.

Lemma sorted_half_line A x0 scores i : half_line A -> sorted <=%O scores -> i < size scores ->
  A (nth x0 scores i) = (i < count A scores).
Proof.
move=> half; elim: scores i => // y rest IH i /= ordered inside.
have /allP y_least := order_path_min le_trans ordered.
have none : A y = false -> count A rest = 0.
  move=> out; apply/eqP; rewrite eqn0Ngt -has_count.
  by apply/hasPn => z /y_least /half; rewrite out; case: (A z) => // /(_ isT).
case: i inside => [|i] inside /=; first by case: (A y) none => // ->.
by rewrite IH ?(path_sorted ordered) //; case: (A y) none => // ->.
Qed.

(** S(k) lies in a half-line exactly when k of the scores do. *)
Variant threshold_spec k scores : extended T -> Prop :=
  | ThresholdBelow of k = 0 : threshold_spec k scores MinusInf
  | ThresholdAbove of size scores < k : threshold_spec k scores PlusInf
  | ThresholdScore t of (forall A, half_line A -> A t = (k <= count A scores)) :
      threshold_spec k scores (Finite t).

Lemma thresholdP k scores : threshold_spec k scores (threshold k scores).
Proof.
case: k => [|i]; first by constructor.
rewrite /threshold /=; case: (leqP (size scores) i) => [past|inside].
  by rewrite nth_default ?size_map ?size_sort //; constructor.
have [x0 _] : exists x0 : T, True by case: scores inside => // x0; exists x0.
rewrite (nth_map x0) ?size_sort //; constructor=> A half.
by rewrite sorted_half_line ?sort_le_sorted ?size_sort // (seq.permP (permEl (perm_sort _ _))).
Qed.

(** A score is accepted exactly when fewer than k scores lie strictly below it. *)
Theorem covers_count k scores x : covers k scores x = (count (< x)%O scores < k).
Proof.
rewrite /covers; case: thresholdP => [->|past|t counts] //.
  by rewrite (leq_ltn_trans (count_size _ _) past).
by rewrite le_Finite ltnNge -counts -?leNgt //; exact: half_line_lt.
Qed.

Lemma threshold_le_count k scores x :
  (threshold k scores <= Finite x)%O = (k <= count (<= x)%O scores).
Proof.
case: thresholdP => [->|past|t counts] //.
  by rewrite leqNgt (leq_ltn_trans (count_size _ _) past).
by rewrite le_Finite -counts //; exact: half_line_le.
Qed.

Lemma between_count r s scores x :
  between r s scores x = (r <= count (<= x)%O scores) && (count (< x)%O scores < s).
Proof. by rewrite -covers_count -threshold_le_count. Qed.

Lemma half_line_covers k scores : half_line (covers k scores).
Proof. by move=> x y le; apply: le_trans. Qed.
End Threshold.
