(** The libraries and settings that every file shares. *)

From Coq Require Export Ring.
From mathcomp Require Export all_ssreflect ssralg ssrnum fingroup perm zify.
Export Order.TTheory GRing.Theory Num.Theory.

#[export] Set Implicit Arguments.
#[export] Unset Strict Implicit.
#[export] Unset Printing Implicit Defensive.

Delimit Scope nat_scope with nat.

(** After [Add Ring laws : (ring_laws R)], the tactic [ring_in R] proves identities in [R].
    Coq's own [ring] needs each operation to have one spelling, which these names give it. *)
Section Operations.
Variable R : realFieldType.
Local Open Scope ring_scope.

Definition ring_zero : R := 0.
Definition ring_one : R := 1.
Definition ring_add (x y : R) : R := x + y.
Definition ring_mul (x y : R) : R := x * y.
Definition ring_sub (x y : R) : R := x - y.
Definition ring_opp (x : R) : R := - x.

Lemma ring_laws : ring_theory ring_zero ring_one ring_add ring_mul ring_sub ring_opp eq.
Proof.
split=> //; [exact: add0r | exact: addrC | exact: addrA | exact: mul1r | exact: mulrC |
             exact: mulrA | exact: mulrDl | exact: subrr].
Qed.
End Operations.

Ltac respell R term :=
  lazymatch term with
  | (?x + ?y)%R => let x := respell R x in let y := respell R y in constr:(@ring_add R x y)
  | (?x * ?y)%R => let x := respell R x in let y := respell R y in constr:(@ring_mul R x y)
  | (- ?x)%R => let x := respell R x in constr:(@ring_opp R x)
  | 0%R => constr:(ring_zero R)
  | 1%R => constr:(ring_one R)
  | _ => term
  end.

Ltac ring_in R :=
  lazymatch goal with |- ?x = ?y =>
    let x := respell R x in let y := respell R y in change (@eq R x y); ring
  end.
