(** The binomial tail in whole numbers. At p = a / (a + c), the mass at i is proportional to
    [weight n a c i], so a tail is one sum of weights as a share of all of them. *)

From Certcp Require Import Prelude.
From Certcp Require Export Tail.

Definition weight n a c i := 'C(n, i) * (c ^ (n - i) * a ^ i).
Definition weight_below n a c k := \sum_(0 <= i < k) weight n a c i.

Lemma weight_belowS n a c k : weight_below n a c k.+1 = weight_below n a c k + weight n a c k.
Proof. exact: big_nat_recr. Qed.

Lemma weight_gt0 n a c i : 0 < a -> 0 < c -> i <= n -> 0 < weight n a c i.
Proof. by move=> a0 c0 inside; rewrite !muln_gt0 bin_gt0 !expn_gt0 a0 c0 inside. Qed.

Lemma weight_mirror n a c i : i <= n -> weight n c a (n - i) = weight n a c i.
Proof. by move=> inside; rewrite /weight bin_sub // subKn // [a ^ i * _]mulnC. Qed.

(** The ratio of neighbouring weights. *)
Lemma weight_ratio n a c i :
  i < n -> weight n a c i.+1 * (i.+1 * c) = weight n a c i * ((n - i) * a).
Proof.
move=> inside; rewrite /weight mulnACA [RHS]mulnACA [_ * i.+1]mulnC mul_bin_left [_ * (n - i)]mulnC.
by congr (_ * _); rewrite -(subnSK inside) !expnSr; move: (c ^ _) (a ^ _) => x y; lia.
Qed.

(** Going down from m, the ratios only fall, so a geometric series bounds the rest. *)
Lemma geometric_rest n a c m : m <= n ->
  weight_below n a c m * ((n.+1 - m) * a) <= weight_below n a c m.+1 * (m * c).
Proof.
move=> mn; rewrite /weight_below big_nat_recl // mulnDl !big_distrl /=.
apply: leq_trans (leq_addl _ _); rewrite !big_mkord; apply: leq_sum => -[i /= im] _.
apply: (@leq_trans (weight n a c i * ((n - i) * a))); first by rewrite !leq_mul //; lia.
by rewrite -weight_ratio ?leq_mul //; lia.
Qed.

Lemma weight_below_rises n a c j k : 0 < a -> 0 < c -> j < k <= n.+1 ->
  weight_below n a c j < weight_below n a c k.
Proof.
move=> a0 c0 /andP[jk kn]; rewrite /weight_below (big_cat_nat _ _ _ _ jk) //=.
rewrite -/(weight_below n a c j.+1) weight_belowS ltn_addr // -addn1 leq_add2l weight_gt0 //.
exact: leq_trans jk kn.
Qed.

(** The weights from k on are the first weights of the mirrored law. *)
Lemma weight_from n a c k : \sum_(k <= i < n.+1) weight n a c i = weight_below n c a (n.+1 - k).
Proof.
rewrite big_nat_rev -{1}[k]add0n big_addn; apply: eq_big_nat => i inside.
by rewrite -(@weight_mirror n c a i); [congr weight|]; lia.
Qed.

Section Share.
Context {R : realFieldType}.
Local Open Scope ring_scope.

Definition share (x y : nat) : R := x%:R / (x + y)%:R.

Lemma share_compl x y : (0 < x + y)%nat -> 1 - share x y = share y x.
Proof.
move=> some; rewrite /share -[X in X - _](@divff _ (x + y)%:R) ?pnatr_eq0 -?lt0n //.
by rewrite -mulrBl -natrB ?leq_addr // addKn addnC.
Qed.

Lemma share_le x y u v : (0 < x + y)%nat -> (0 < u + v)%nat ->
  (share x y <= share u v) = (x * v <= u * y)%nat.
Proof.
move=> left right; rewrite ler_pdivr_mulr ?ltr0n // mulrAC ler_pdivl_mulr ?ltr0n //.
by rewrite -!natrM ler_nat !mulnDr mulnC leq_add2l.
Qed.

Lemma share_lt x y u v : (0 < x + y)%nat -> (0 < u + v)%nat ->
  (share x y < share u v) = (x * v < u * y)%nat.
Proof. by move=> left right; rewrite ltNge share_le // ltnNge. Qed.

Lemma share0 y : share 0 y = 0.
Proof. exact: mul0r. Qed.

Lemma share1 x : (0 < x)%nat -> share x 0 = 1.
Proof. by move=> some; rewrite -share_compl // share0 subr0. Qed.

Lemma share01 x y : 0 <= share x y <= 1.
Proof.
case: (posnP x) => [->|some]; first by rewrite share0 lexx ler01.
by rewrite divr_ge0 ?ler0n //= -(share1 some) share_le //; lia.
Qed.

Theorem tail_share n k a c : (0 < a + c)%nat -> (k <= n.+1)%nat ->
  tail n k (share a c) = share (weight_below n c a (n.+1 - k)) (weight_below n a c k).
Proof.
move=> some kn; rewrite [RHS]/share -weight_from addnC -big_cat_nat //= big_mkord -expnDn.
rewrite natr_sum mulr_suml /tail share_compl //; apply: eq_big_nat => i /andP[_ inside].
rewrite /share [(a + c)%nat]addnC !expr_div_n mulf_div -exprD subnKC // -mulrnAl.
by rewrite !natrM !natrX mulr_natl [c%:R ^+ _ * _]mulrC.
Qed.
End Share.
