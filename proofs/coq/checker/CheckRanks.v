(** The checker for ranks, sizes, tables and tails. Each check is followed by the theorem that
    what it accepts is true. *)

From Coq Require Import QArith.
From Certcp Require Import Prelude.
From Certcp Require Export Decide.
Local Open Scope N_scope.

(** Two comparisons settle a run of sizes along which the rank rises by one with each n. *)
Definition check_run promise (first last rank : N) : bool :=
  [&& 0 <? rank, kept promise first rank & broken promise last (rank + (last - first) - 1)].

Lemma check_run_sound promise first last rank n : check_run promise first last rank ->
  first <= n <= last -> least_rank promise n (rank + (n - first)).
Proof.
move=> /and3P[positive yes no] inside.
by split=> [|lower less]; [apply: kept_sound yes _ _ | apply: broken_sound no _]; lia.
Qed.

Definition check_rank promise n rank := check_run promise n n rank.

Theorem check_rank_sound promise n rank :
  check_rank promise n rank = true -> least_rank promise n rank.
Proof.
by move=> /(@check_run_sound _ _ _ _ n); rewrite N.sub_diag N.add_0_r; apply; lia.
Qed.

Definition check_size promise (order n : N) : bool :=
  [&& 0 <? order, kept promise n (n + 1 - order) & broken promise (n - 1) (n - order)].

Theorem check_size_sound promise order n :
  check_size promise order n = true -> least_size promise order n.
Proof.
move=> /and3P[positive yes no].
by split=> [|fewer less]; [apply: kept_sound yes _ _ | apply: broken_sound no _]; lia.
Qed.

Definition check_rows (check : N -> N -> bool) rows :=
  List.forallb (fun row => check row.1 row.2) rows.

Theorem check_ranks_sound promise rows :
  check_rows (check_rank promise) rows = true -> least_ranks promise rows.
Proof. by move=> /List.forallb_forall each n rank /each /check_rank_sound. Qed.

Theorem check_sizes_sound promise rows :
  check_rows (check_size promise) rows = true -> least_sizes promise rows.
Proof. by move=> /List.forallb_forall each order n /each /check_size_sound. Qed.

Fixpoint check_steps promise (first last rank : N) breakpoints : bool :=
  if breakpoints is b :: later then
    if check_run promise first (b - 1) rank
    then check_steps promise b last (rank + (b - first) - 1) later else false
  else check_run promise first last rank.

Definition check_staircase promise first last rank breakpoints :=
  path N.ltb first breakpoints && check_steps promise first last rank breakpoints.

Theorem check_staircase_sound promise first last rank breakpoints :
  check_staircase promise first last rank breakpoints = true ->
  staircase promise first last rank breakpoints.
Proof.
move=> /andP[]; elim: breakpoints first rank => [|b later IH] first rank.
  by move=> _ run n inside; rewrite N.sub_0_r; exact: check_run_sound run inside.
move=> /andP[after rising]; cbn [check_steps]; case: ifP => // run /(IH _ _ rising) {}IH n inside.
cbn [count]; case: N.leb_spec => [past|before].
  have /IH : b <= n <= last by lia.
  by congr least_rank; move: (count _ _) => passed; lia.
have /allP above : all (N.ltb b) later by apply: order_path_min rising => x y z; lia.
rewrite (@eq_in_count _ _ pred0) ?count_pred0 ?N.sub_0_r => [|x /above /=]; last by lia.
by apply: check_run_sound run _; lia.
Qed.

(** Whether the tail is known to differ from the bound in no way but [allowed]. *)
Definition tail_is (allowed : comparison) (n k : N) (p bound : Q) : bool :=
  match compare_tail (Z.of_N n) (Z.of_N k) (part p) (rest p) (part bound) (rest bound), allowed with
  | Some Eq, _ | Some Lt, Lt | Some Gt, Gt => true
  | _, _ => false
  end.

Definition check_tail n k p lower upper : bool :=
  [&& is_probability p, is_probability lower, is_probability upper,
      if (part lower =? 0)%ZZ then true else tail_is Gt n k p lower &
      if (rest upper =? 0)%ZZ then true else tail_is Lt n k p upper].

Theorem check_tail_sound n k p lower upper :
  check_tail n k p lower upper = true -> tail_between n k p lower upper.
Proof.
move=> /and5P[/probability_share[a [c [is_a is_c rate is_p]]]
  /probability_share[d [g [is_d is_g low is_lower]]]
  /probability_share[d' [g' [is_d' is_g' high is_upper]]] + + R].
rewrite /tail_is -!N_nat_Z is_a is_c is_d is_g is_d' is_g' is_p is_lower is_upper => above below.
apply/andP; split.
  move: above; case: ifP => [/Z.eqb_eq/(Nat2Z.inj _ 0) -> _|_];
    first by rewrite share0 tail_ge0 ?share01.
  by case found : compare_tail => [sign|] //;
    rewrite ordering_ge (compare_tail_sound _ _ found) //; case: (sign).
move: below; case: ifP => [/Z.eqb_eq/(Nat2Z.inj _ 0) none _|_].
  by rewrite none addn0 in high *; rewrite share1 // tail_le1 ?share01.
by case found : compare_tail => [sign|] //; rewrite ordering_le (compare_tail_sound _ _ found) //;
  case: (sign).
Qed.
