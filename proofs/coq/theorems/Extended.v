(** An ordered set with -inf and +inf added, as a threshold needs. *)

From Certcp Require Import Prelude.

Inductive extended (T : Type) := MinusInf | Finite of T | PlusInf.
Arguments MinusInf {T}.
Arguments PlusInf {T}.

Definition extend T (le : rel T) (x y : extended T) : bool :=
  match x, y with
  | MinusInf, _ | _, PlusInf => true
  | Finite a, Finite b => le a b
  | _, _ => false
  end.

(** The rest tells MathComp that [extend <=%O] is a total order, written [<=]. *)
Section Order.
Context {d : unit} (T : orderType d).

Definition encode (x : extended T) :=
  match x with MinusInf => inr false | Finite a => inl a | PlusInf => inr true end.
Definition decode code : extended T :=
  match code with inr false => MinusInf | inl a => Finite a | inr true => PlusInf end.
Lemma encodeK : cancel encode decode. Proof. by case. Qed.

Canonical extended_eqType := EqType (extended T) (CanEqMixin encodeK).
Canonical extended_choiceType := ChoiceType (extended T) (CanChoiceMixin encodeK).

Let le := @extend T <=%O.

Lemma extend_anti : antisymmetric le.
Proof. by move=> [|a|] [|b|] //= /le_anti ->. Qed.

Lemma extend_trans : transitive le.
Proof. by move=> [|a|] [|b|] [|c|] //=; exact: le_trans. Qed.

Lemma extend_total : total le.
Proof. by move=> [|a|] [|b|] //=; exact: le_total. Qed.

Definition extended_order :=
  @LeOrderMixin _ le _ _ _ (fun _ _ => erefl) (fun _ _ => erefl) (fun _ _ => erefl)
    extend_anti extend_trans extend_total.
Canonical extended_porderType := POrderType d (extended T) extended_order.
Canonical extended_latticeType := LatticeType (extended T) extended_order.
Canonical extended_distrLatticeType := DistrLatticeType (extended T) extended_order.
Canonical extended_orderType := OrderType (extended T) extended_order.

Lemma le_Finite (a b : T) : (Finite a <= Finite b)%O = (a <= b)%O.
Proof. by []. Qed.
End Order.
