(** The binomial tail, and its monotonicity in each argument.

    Entry tail-monotone: weak monotonicity in each argument, which is what minimality needs. *)

From Certcp Require Import Prelude.
Local Open Scope ring_scope.

Section Tail.
Context {R : realFieldType}.
Add Ring laws : (ring_laws R).
Implicit Types p u : R.

(** T(n, k, p) = P(Bin(n, p) >= k), with 0^0 = 1. *)
Definition tail n k p : R := \sum_(k <= i < n.+1) (p ^+ i * (1 - p) ^+ (n - i)) *+ 'C(n, i).

Lemma tail_rank0 n p : tail n 0 p = 1.
Proof.
rewrite -(expr1n _ n) -[in RHS](subrK p 1) exprDn /tail big_mkord.
by apply: eq_bigr => i _; rewrite mulrC.
Qed.

Lemma tail_past n k p : (n < k)%nat -> tail n k p = 0.
Proof. by move=> past; rewrite /tail big_geq. Qed.

(** Condition on one trial. *)
Lemma tail_pascal n k p : tail n.+1 k.+1 p = p * tail n k p + (1 - p) * tail n k.+1 p.
Proof.
case: (ltnP n k) => [past|kn]; first by rewrite !tail_past ?mulr0 ?addr0 // ltnW.
rewrite {1}/tail big_add1 /=; under eq_bigr do rewrite binS mulrnDr subSS.
rewrite big_split /= addrC !mulr_sumr; congr (_ + _).
  by apply: eq_bigr => i _; rewrite mulrnAr exprS mulrA.
rewrite big_nat_recr //= bin_small // addr0 big_add1; apply: eq_big_nat => i /andP[_ /subnSK <-].
by rewrite mulrnAr (exprS (1 - p)) mulrCA.
Qed.

Lemma tail_impossible n k : tail n k.+1 0 = 0.
Proof.
by elim: n k => [|n IH] k; [rewrite tail_past | rewrite tail_pascal IH mul0r mulr0 addr0].
Qed.

Lemma tail_certain n k : (k <= n)%nat -> tail n k 1 = 1.
Proof.
elim: n k => [|n IH] [|k] kn //; rewrite ?tail_rank0 //.
by rewrite tail_pascal IH // subrr mul0r addr0 mul1r.
Qed.

(** The tail falls as the rank rises. *)
Theorem tail_falls_with_rank n j k p : 0 <= p <= 1 -> (j <= k)%nat -> tail n k p <= tail n j p.
Proof.
move=> /andP[p0 p1] /subnK <-; elim: (k - j)%nat => // m; apply: le_trans; rewrite addSn.
case: (ltnP n (m + j)) => [past|inside]; first by rewrite !tail_past // ltnW.
by rewrite /tail (@big_ltn _ _ _ (m + j)%nat) // ler_addr mulrn_wge0 //
  mulr_ge0 ?exprn_ge0 ?subr_ge0.
Qed.

Lemma tail_ge0 n k p : 0 <= p <= 1 -> 0 <= tail n k p.
Proof. by move=> p01; rewrite -(@tail_past n (k + n.+1) p) ?tail_falls_with_rank //; lia. Qed.

Lemma tail_le1 n k p : 0 <= p <= 1 -> tail n k p <= 1.
Proof. by move=> p01; rewrite -(tail_rank0 n p) tail_falls_with_rank. Qed.

(** It falls as n rises with n - k held fixed. *)
Theorem tail_falls_with_size n k m p : 0 <= p <= 1 -> tail (m + n) (m + k) p <= tail n k p.
Proof.
move=> p01; elim: m => // m; apply: le_trans; rewrite !addSn tail_pascal -ler_subr_addl.
rewrite -[X in X - p * _]mul1r -mulrBl ler_wpmul2l ?tail_falls_with_rank // subr_ge0.
by case/andP: p01.
Qed.

(** It rises with p, at a slope of at most n. *)
Theorem tail_rises_with_rate n k u p : 0 <= u -> u <= p -> p <= 1 ->
  0 <= tail n k p - tail n k u <= (p - u) *+ n.
Proof.
move=> u0 up p1; have p0 := le_trans u0 up; have u01 : 0 <= u <= 1 by rewrite u0 (le_trans up).
have [gap0 q0] : 0 <= p - u /\ 0 <= 1 - p by rewrite !subr_ge0.
elim: n k => [|n IH] [|k]; rewrite ?tail_rank0 ?subrr ?lexx ?mulrn_wge0 //.
  by rewrite !tail_past // subrr lexx.
have /andP[here0 here] := IH k; have /andP[next0 next] := IH k.+1.
have -> : tail n.+1 k.+1 p - tail n.+1 k.+1 u = (p - u) * (tail n k u - tail n k.+1 u) +
    (p * (tail n k p - tail n k u) + (1 - p) * (tail n k.+1 p - tail n k.+1 u)).
  by rewrite !tail_pascal; ring_in R.
apply/andP; split.
  by apply/addr_ge0/addr_ge0; apply: mulr_ge0; rewrite // subr_ge0 tail_falls_with_rank.
rewrite mulrS; apply: ler_add.
  by rewrite ler_pimulr // ler_subl_addr ler_paddr ?tail_ge0 ?tail_le1.
apply: le_trans (ler_add (ler_wpmul2l p0 here) (ler_wpmul2l q0 next)) _.
by rewrite -mulrDl addrC subrK mul1r.
Qed.
End Tail.
