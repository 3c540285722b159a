(** Written by `python -m proofs.coq.floats.translate` from certcp's Python. Do not edit. *)

From Coq Require Import Reals.
From Flocq Require Import Core.
Local Open Scope R_scope.

(** Rounding to the nearest binary64 number, ties to even, with gradual underflow. *)
Definition rnd : R -> R := round radix2 (FLT_exp (-1074) 53) ZnearestE.

Definition U := (1 / 9007199254740992).

Definition LN2 := (6243314768165359 / 9007199254740992).

Definition split_exp (x : R) :=
  let power := IZR (Zfloor (rnd (rnd (x / LN2) + (1 / 2)))) in
  let y := rnd (x - rnd (power * LN2)) in
  let series := rnd ((1301357606610903 / 4722366482869645213696) + rnd (y * rnd ((1892883791434041 / 75557863725914323419136) + rnd (y * rnd ((630961263811347 / 302231454903657293676544) + rnd (y * (6212541674450185 / 38685626227668133590597632))))))) in
  let series := rnd ((6405119470038039 / 4611686018427387904) + rnd (y * rnd ((3660068268593165 / 18446744073709551616) + rnd (y * rnd ((3660068268593165 / 147573952589676412928) + rnd (y * rnd ((1626697008263629 / 590295810358705651712) + rnd (y * series)))))))) in
  let series := rnd ((1 / 2) + rnd (y * rnd ((6004799503160661 / 36028797018963968) + rnd (y * rnd ((6004799503160661 / 144115188075855872) + rnd (y * rnd ((4803839602528529 / 576460752303423488) + rnd (y * series)))))))) in
  (rnd (1 + rnd (y * rnd (1 + rnd (y * series)))), power).

(** What its docstring promises. *)
Definition exp_error (x : R) := (2 * Rabs x + 8) * U.
Definition exp_range := 1099511627776.

Definition halves (x : R) :=
  let scaled := rnd (134217729 * x) in
  let high := rnd (scaled - rnd (scaled - x)) in
  (high, rnd (x - high)).

(** The middle of gap_below_mean. *)
Definition exact_product (n p : R) :=
  let '(n_high, n_low) := halves (n) in
  let '(p_high, p_low) := halves (p) in
  let product := rnd (n * p) in
  let residue := rnd (rnd (rnd (rnd (rnd (n_high * p_high) - product) + rnd (n_high * p_low)) + rnd (n_low * p_high)) + rnd (n_low * p_low)) in
  (product, residue).
