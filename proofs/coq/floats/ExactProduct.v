(** The kernel's product of two floats is exact: its code is Dekker's algorithm, which Flocq
    proves.

    Entry float-tail: only the exact product. *)

From Coq Require Import Reals Lia Lra.
From Flocq Require Import Core Pff2Flocq.
From Certcp Require Import Kernel.
Local Open Scope R_scope.

Definition is_float (x : R) := generic_format radix2 (FLT_exp (-1074) 53) x.

(** The kernel has n >= 1 and p >= 2^-200, far from where the residue could underflow. *)
Theorem product_is_exact n p : is_float n -> is_float p ->
  n * p = 0 \/ bpow radix2 (-969) <= Rabs (n * p) ->
  let '(product, residue) := exact_product n p in product + residue = n * p.
Proof.
intros float_n float_p no_underflow.
assert (as_in_flocq : forall x, halves x =
  let scaled := rnd (x * (bpow radix2 27 + 1)) in
  let high := rnd (rnd (x - scaled) + scaled) in (high, rnd (x - high))).
{ intros x; unfold halves; cbv zeta.
  replace (_ * x) with (x * (bpow radix2 27 + 1)) by (simpl; lra).
  set (scaled := rnd (x * _)); replace (x - scaled) with (- (scaled - x)) by ring.
  unfold rnd; rewrite round_NE_opp, (Rplus_comm (- _)); reflexivity. }
unfold exact_product; rewrite !as_in_flocq; cbv beta iota zeta.
unfold Rminus; rewrite (Rplus_comm _ (- rnd (n * p))); symmetry.
apply (Dekker radix2 (-1074) 53); auto; easy.
Qed.
