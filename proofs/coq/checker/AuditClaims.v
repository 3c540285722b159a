(** What the certificate of an audit claims, in the words of the certificate format, and what it
    means to pass. This file has no proofs. *)

From Coq Require Import QArith.
From Certcp Require Import Prelude.
From Certcp Require Export Claims.
Local Open Scope N_scope.

Definition number := extended Q.
Definition number_le : rel number := extend Qle_bool.

(** One end of an accept rule: score <= t, score < t, score >= t or score > t. *)
Inductive sign := AtMost | Below | AtLeast | Above.
Record rule_end := Score { sign_of : sign; bound : number }.

Inductive verdicts := Valid | Conservative | Invalid.

Record audit := {
  scores : list number;
  ends : list rule_end;
  ceiling : number;     (* No score can exceed it. *)
  size_claimed : N;
  accepted : N;
  required_rank : N;
  verdict : verdicts }.

Definition satisfies T (le : rel T) (s : sign) (t x : T) : bool :=
  match s with AtMost => le x t | Below => ~~ le t x | AtLeast => le t x | Above => ~~ le x t end.

Definition accepts (e : rule_end) : pred number := satisfies number_le (sign_of e) (bound e).
Definition is_upper e := match sign_of e with AtMost | Below => true | _ => false end.

Section Audit.
Variable a : audit.
Let length_of T (items : list T) := N.of_nat (size items).
Let n := size_claimed a.

(** The end is "score < inf" or "score > -inf", and no score is that infinity. *)
Definition assumes_finite e : bool :=
  match sign_of e, bound e, ceiling a with
  | Below, PlusInf, PlusInf | Above, MinusInf, _ => all (accepts e) (scores a)
  | _, _, _ => false
  end.

(** The end accepts every score that can occur. *)
Definition endless e := accepts e (if is_upper e then ceiling a else MinusInf) || assumes_finite e.

Definition within e := filter (accepts e) (scores a).

(** How many of the n + 1 ranks the end rejects. *)
Definition rejects e : N := if endless e then 0 else n + 1 - length_of (within e).

(** How many more the next tighter end would reject. *)
Definition step_of e : N :=
  let inside := within e in
  let further x y := if number_le x y == is_upper e then y else x in
  let edge := if endless e then bound e else foldl further (head (bound e) inside) inside in
  length_of [seq x <- inside | number_le x edge && number_le edge x] + (if endless e then 1 else 0).

Definition total (counts : list N) := foldr N.add 0 counts.

(** The ends reject more ranks than the required rank leaves over. *)
Definition rejects_too_much : bool := n + 1 <? required_rank a + total (map rejects (ends a)).

Definition verdict_is_right : bool :=
  let spare := n + 1 - required_rank a - total (map rejects (ends a)) in
  match verdict a with
  | Invalid => rejects_too_much
  | Conservative => ~~ rejects_too_much && has (fun e => step_of e <=? spare) (ends a)
  | Valid => ~~ rejects_too_much && (spare + length_of (ends a) <=? total (map step_of (ends a)))
  end.

Definition counts_are_right : bool :=
  [&& length_of (scores a) =? n, all (number_le^~ (ceiling a)) (scores a) &
      accepted a =? n - total [seq n - length_of (within e) | e <- ends a]].

(** All that the certificate claims. *)
Definition audit_is_true (promise : levels) : Prop :=
  [/\ least_rank promise n (required_rank a), counts_are_right & verdict_is_right].

Definition real_number {R : realFieldType} (x : number) : extended R :=
  match x with MinusInf => MinusInf | Finite q => Finite (real q) | PlusInf => PlusInf end.

(** The provisos, which no data can show: a new score keeps to the ceiling, and is not an infinity
    that a strict rule was assumed never to meet. *)
Definition can_occur {R : realFieldType} (x : extended R) : Prop :=
  (x <= real_number (ceiling a))%O /\
  forall e, List.In e (ends a) -> assumes_finite e -> x != real_number (bound e).

(** What a pass means. The rule accepts every new score from S(r) to S(s), for ranks r and s at
    least the required rank apart. With an upper end alone, r = 0. *)
Definition accepts_enough : Prop :=
  let r := total [seq rejects e | e <- ends a & ~~ is_upper e] in
  let s := n + 1 - total [seq rejects e | e <- ends a & is_upper e] in
  r + required_rank a <= s /\
  forall (R : realFieldType) (x : extended R), can_occur x ->
    between (N.to_nat r) (N.to_nat s) (map real_number (scores a)) x ->
    forall e, List.In e (ends a) -> satisfies <=%O (sign_of e) (real_number (bound e)) x.
End Audit.
