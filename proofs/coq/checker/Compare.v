(** Compare the tail T(n, k, a / (a + c)) with the level d / (d + g).

    The answer is [Some Lt], [Some Eq] or [Some Gt], and is proved right; or it is [None]. *)

From Coq Require Import ZArith.
From Bignums Require Import BigZ.
From Certcp Require Import Prelude.
From Certcp Require Export Walk.

(** * The program *)

Definition is_under (test : bigZ -> bigZ -> bool) (x y : bigZ * option bigZ) :=
  if x.2 is Some upper then test upper y.1 else false.

Definition compare_bounds x y : option comparison :=
  if is_under BigZ.ltb x y then Some Lt else if is_under BigZ.ltb y x then Some Gt
  else if is_under BigZ.leb x y && is_under BigZ.leb y x then Some Eq else None.

(** Bounds on (x + shift) factor. *)
Definition affine (shift factor : bigZ) (x : bigZ * option bigZ) :=
  let image z := ((z + shift) * factor)%bigZ in (image x.1, omap image x.2).

(** The weights from k on, times g, against the weights below k, times d. The two sums add up to
    the whole, so no factorial or logarithm is needed. *)
Definition compare_in (unit n k a c d g : bigZ) : option comparison :=
  let enough := (4 * BigZ.succ n * (d + g) * unit)%bigZ in
  if (BigZ.zero <? unit)%bigZ then
    compare_bounds (affine unit g (enclose n c a (n - k)%bigZ unit enough))
                   (affine BigZ.zero d (enclose n a c k unit enough))
  else None.

(** The weight at k itself makes every division exact. Soundness does not rest on this. *)
Definition exact_unit (n k a c : bigZ) : bigZ :=
  let next '(i, choose) := (i + 1, choose * (n - i) / (i + 1))%bigZ in
  ((Z.iter (value (BigZ.min k (n - k))) next (0, 1)%bigZ).2 * a ^ k * c ^ (n - k))%bigZ.

(** Double the bits until the bounds decide, or until exact arithmetic costs little more. *)
Fixpoint deepen rounds (bits n k a c d g : bigZ) : option comparison :=
  if rounds is more.+1 then
    if (n * BigZ.succ (BigZ.log2 (a + c)) <=? 4 * bits)%bigZ
    then compare_in (exact_unit n k a c) n k a c d g
    else if compare_in (BigZ.shiftl 1 bits) n k a c d g is Some sign then Some sign
    else deepen more (2 * bits)%bigZ n k a c d g
  else None.

Definition compare_tail (n k a c d g : Z) : option comparison :=
  if (k =? 0)%ZZ then Some (g ?= 0)%ZZ                                 (* The tail is 1. *)
  else if (n <? k)%ZZ || (a =? 0)%ZZ then Some (0 ?= d)%ZZ             (* The tail is 0. *)
  else if (c =? 0)%ZZ then Some (g ?= 0)%ZZ                            (* The tail is 1. *)
  else if (a =? c)%ZZ && (d =? g)%ZZ then Some (n + 1 - k ?= k)%ZZ     (* By symmetry. *)
  else let of_Z := BigZ.of_Z in
    deepen 12 (of_Z (Z.log2 n + 16)%ZZ) (of_Z n) (of_Z k) (of_Z a) (of_Z c) (of_Z d) (of_Z g).

(** * Its proof *)

Lemma compare_bounds_sound x y u v scale sign : (0 < scale)%ZZ ->
  encloses x u scale -> encloses y v scale -> compare_bounds x y = Some sign -> (u ?= v)%ZZ = sign.
Proof.
move=> scale0 ex ey.
have strict s t a b :
  encloses s a scale -> encloses t b scale -> is_under BigZ.ltb s t -> (a < b)%ZZ.
  rewrite /is_under => -[_ +] [+ _]; case: s.2 => // z; rewrite valueE => ? ? /Z.ltb_lt.
  by move/(Z.mul_lt_mono_pos_r _ _ _ scale0); lia.
have weak s t a b :
  encloses s a scale -> encloses t b scale -> is_under BigZ.leb s t -> (a <= b)%ZZ.
  rewrite /is_under => -[_ +] [+ _]; case: s.2 => // z; rewrite valueE => ? ? /Z.leb_le.
  by move/(Z.mul_le_mono_pos_r _ _ _ scale0); lia.
rewrite /compare_bounds; case: ifP => [/(strict _ _ _ _ ex ey) ? [<-] //|_].
case: ifP => [/(strict _ _ _ _ ey ex) ? [<-]|_]; first exact/Z.compare_gt_iff.
case: andP => // -[/(weak _ _ _ _ ex ey) ? /(weak _ _ _ _ ey ex) ?] [<-].
exact/Z.compare_eq_iff/Z.le_antisymm.
Qed.

Lemma affine_sound shift factor x u scale : encloses x u scale ->
  encloses (affine shift (big factor) x) ((u + value shift * scale) * int factor) scale.
Proof.
have times := Z.mul_le_mono_nonneg_r _ _ _ (Zle_0_nat factor).
case: x => lower [upper|] [/= /times above under]; split=> //=; rewrite !valueE; try by lia.
by have := times _ _ under; lia.
Qed.

Section Interior.
Variables n k a c d g : nat.
Hypotheses (a0 : 0 < a) (c0 : 0 < c) (kn : k <= n).

Let answer := (int (weight_below n c a (n.+1 - k) * g) ?= int (d * weight_below n a c k))%ZZ.

Lemma compare_in_sound unit sign :
  compare_in unit (big n) (big k) (big a) (big c) (big d) (big g) = Some sign -> answer = sign.
Proof.
rewrite /compare_in !valueE; case: Z.ltb_spec => // unit0; move: (_ * unit)%bigZ => enough.
have [is_k is_rest] : value (big k) = int k /\ value (big n - big k) = int (n - k).
  by rewrite !valueE; lia.
have /(affine_sound BigZ.zero d) low := enclose_sound c enough a0 kn (Z.lt_le_incl _ _ unit0) is_k.
have /(affine_sound unit g) :=
  enclose_sound a enough c0 (leq_subr k n) (Z.lt_le_incl _ _ unit0) is_rest.
rewrite weight_mirror // => high /(compare_bounds_sound _ high low) <-; last first.
  exact/(inj_lt 0)/ssrnat.ltP/weight_gt0.
rewrite /answer (Zmult_compare_compat_l _ _ _ (Z.lt_gt _ _ unit0)) subSn // weight_belowS.
by rewrite weight_mirror // valueE; congr (_ ?= _)%ZZ; clear; lia.
Qed.

Lemma deepen_sound rounds bits sign :
  deepen rounds bits (big n) (big k) (big a) (big c) (big d) (big g) = Some sign -> answer = sign.
Proof.
elim: rounds bits => // more IH bits; cbn [deepen]; case: ifP => _; first exact: compare_in_sound.
by case found : compare_in => [s|]; [rewrite (compare_in_sound found) => -[] | exact: IH].
Qed.
End Interior.

Section Soundness.
Context {R : realFieldType}.

Definition ordering (x y : R) := if (x < y)%R then Lt else if (y < x)%R then Gt else Eq.

Lemma ordering_le x y : (x <= y)%R = if ordering x y is Gt then false else true.
Proof. by rewrite /ordering; case: ltgtP. Qed.

Lemma ordering_ge x y : (y <= x)%R = if ordering x y is Lt then false else true.
Proof. by rewrite /ordering; case: ltgtP. Qed.

Lemma ordering_share x y u v : 0 < x + y -> 0 < u + v ->
  ordering (share x y) (share u v) = (int (x * v) ?= int (u * y))%ZZ.
Proof.
move=> left right; rewrite /ordering !share_lt //; move: (x * v) (u * y) => s t; clear.
by case: Z.compare_spec; case: ltngtP => //; lia.
Qed.

Theorem compare_tail_sound n k a c d g sign : 0 < a + c -> 0 < d + g ->
  compare_tail (int n) (int k) (int a) (int c) (int d) (int g) = Some sign ->
  ordering (tail n k (share a c)) (share d g) = sign.
Proof.
move=> rate level; have one : ordering 1 (share d g) = (int g ?= 0)%ZZ.
  by rewrite -(@share1 _ 1) // ordering_share // mul1n muln0.
have zero : ordering 0 (share d g) = (0 ?= int d)%ZZ by rewrite -(share0 1) ordering_share // muln1.
have is0 x : (int x =? 0)%ZZ = (x == 0) by case: x.
rewrite /compare_tail !is0 -zero -one; case: (posnP k) => [-> [<-]|k0]; first by rewrite tail_rank0.
have -> : (int n <? int k)%ZZ = (n < k) by clear; lia.
case: (ltnP n k) => [past [<-]|kn]; first by rewrite tail_past.
case: (posnP a) => [-> [<-]|a0]; first by rewrite share0 -(prednK k0) tail_impossible.
case: (posnP c) => [-> [<-]|c0]; first by rewrite share1 // tail_certain.
rewrite tail_share ?ordering_share ?(leqW kn) //; last first.
  by rewrite subSn // weight_belowS ltn_addr // ltn_addl // weight_gt0 // leq_subr.
rewrite [_ || _]/=; case: andP => [[/Z.eqb_eq/Nat2Z.inj same /Z.eqb_eq/Nat2Z.inj equal]|_].
  have -> : (int n + 1 - int k)%ZZ = int (n.+1 - k) by clear -kn; lia.
  have g0 : (int g > 0)%ZZ by clear -level equal; lia.
  move: (n.+1 - k) (leq_subr k n.+1) => m mn [<-].
  rewrite same equal mulnC !Nat2Z.inj_mul -Zmult_compare_compat_l // !Nat2Z.inj_compare.
  have rises i j :
    (i < j)%coq_nat -> j <= n.+1 -> (weight_below n c c i < weight_below n c c j)%coq_nat.
    by move=> /ssrnat.ltP ij jn; apply/ssrnat.ltP/weight_below_rises; rewrite ?ij.
  case: (Nat.compare_spec m k) => [->|/rises|/rises]; rewrite ?Nat.compare_refl //.
    by move=> /(_ (leqW kn)) /Nat.compare_lt_iff.
  by move=> /(_ mn) /Nat.compare_gt_iff.
exact: deepen_sound.
Qed.
End Soundness.
