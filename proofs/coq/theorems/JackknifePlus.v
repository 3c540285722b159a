(** The jackknife+ interval covers at least 1 - 2 alpha: Theorem 1 of Barber, Candes, Ramdas and
    Tibshirani (2021).

    Entry jackknife-plus: the bound 1 - 2 alpha. *)

From Certcp Require Import Prelude.
From Certcp Require Export Exchangeable Threshold.

(** In a tournament of N players, draws allowed, at most 2 (N - k) win k games each. *)
Lemma few_win_often (I : finType) (beats : rel I) k : (forall i j, ~~ (beats i j && beats j i)) ->
  #|[set i | k <= #|[set j | beats i j]|]| <= 2 * (#|I| - k).
Proof.
move=> one_winner; set S := [set i | _]; pose among := \sum_(i in S) \sum_(j in S) beats i j.
have pairs : among + among <= #|S| * #|S|.
  rewrite {2}/among exchange_big -big_split -sum_nat_const; apply: leq_sum => i _.
  rewrite -big_split -sum1_card; apply: leq_sum => j _.
  by case: (beats i j) (beats j i) (one_winner i j) => -[].
have wins : #|S| * k <= among + #|S| * #|~: S|.
  rewrite -!sum_nat_const -big_split; apply: leq_sum => i; rewrite inE => /leq_trans; apply.
  rewrite -(cardsID S) leq_add //; last by apply/subset_leq_card; rewrite setDE subsetIr.
  by rewrite -sum1_card big_mkcond [X in _ <= X]big_mkcond leq_sum // => j _; rewrite in_setI inE;
    case: (beats i j) (j \in S) => -[].
by rewrite -(cardsC S); move: (#|S|) (#|~: S|) (among) pairs wins; clear; nia.
Qed.

Local Open Scope ring_scope.

Section JackknifePlus.
Context {R : realFieldType} {X : eqType} {n : nat}.

(** Any way to fit a model that does not depend on the order of its rows. *)
Variable fit : seq (X * R) -> X -> R.
Hypothesis fit_symmetric : forall rows others, perm_eq rows others -> fit rows =1 fit others.

Implicit Type data : sample (X * R) n.

Definition fit_without data i j := fit [seq data l | l <- enum 'I_n.+1 & (l != i) && (l != j)].
Definition residual data i j := `|(data i).2 - fit_without data i j (data i).1|.

(** For each calibration row, the prediction at the new point of the model that has seen neither,
    moved by that row's residual in this direction. *)
Definition ends (direction : R) data : seq R :=
  [seq fit_without data row ord_max (new data).1 + direction * residual data row ord_max
  | row <- map (lift ord_max) (enum 'I_n)].

(** The label lies from the k-th largest lower end to the k-th smallest upper end. *)
Definition jackknife_covered k data : bool :=
  (threshold (n.+1 - k) (ends (- 1) data) <= Finite (new data).2 <= threshold k (ends 1 data))%O.

Let beats data i j := residual data j i < residual data i j.

Lemma fit_withoutC data i j : fit_without data i j = fit_without data j i.
Proof. by rewrite /fit_without (eq_filter (fun l => andbC (l != i) (l != j))). Qed.

Lemma residual_reorder order data i j :
  residual (reorder order data) i j = residual data (order i) (order j).
Proof.
rewrite /residual ffunE; congr `|_ - _|; apply/fit_symmetric/seq.permP => A.
rewrite !count_map [LHS]count_filter [RHS]count_filter -!sum1_count !big_enum_cond.
rewrite [RHS](reindex_inj (@perm_inj _ order)).
by apply: eq_bigl => l; rewrite /= ffunE !(inj_eq perm_inj).
Qed.

(** A new point outside the interval has the larger residual in k of its games. *)
Lemma missed_wins k data : (k <= n.+1)%nat -> ~~ jackknife_covered k data ->
  (k <= #|[set j | beats data ord_max j]|)%nat.
Proof.
move=> kn; set y := (new data).2.
have games (A : pred R) direction : (forall m r, A (m + direction * r) -> r < `|y - m|) ->
    (count A (ends direction data) <= #|[set j | beats data ord_max j]|)%nat.
  move=> far; rewrite -sum1dep_card big_mkcond (bigD1_ord ord_max) //=.
  apply: leq_trans (leq_addl _ _); rewrite -sum1_count /ends -map_comp big_map big_enum_cond.
  rewrite big_mkcond leq_sum //= => i _; case: ifP => // /far.
  by rewrite fit_withoutC /beats => ->.
rewrite negb_and threshold_le_count -/(covers _ _ _) covers_count -ltnNge -leqNgt -/y.
case/orP=> [few|/leq_trans]; last first.
  by apply; apply: games => m r; rewrite /= mul1r -ltr_subr_addl ltr_normr => ->.
apply: leq_trans (games (predC (<= y)%O) (- 1) _) => [|m r]; last first.
  by rewrite /= -ltNge mulN1r ltr_subr_addr -ltr_subr_addl distrC ltr_normr => ->.
have := count_predC (<= y)%O (ends (- 1) data); rewrite !size_map -enumT size_enum_ord.
by move: (count _ _) (count _ _) few kn; clear; lia.
Qed.

Theorem jackknife_plus (P : probability R (sample (X * R) n)) (alpha : R) k :
  exchangeable P -> event P (jackknife_covered k) ->
  (k <= n.+1)%nat -> 1 - alpha <= k%:R / n.+1%:R -> 1 - alpha *+ 2 <= P (jackknife_covered k).
Proof.
move=> exch e kn enough; rewrite ler_subl_addr -ler_subl_addl -chance_not //.
apply: le_trans (bag_reduction exch (m := (2 * (n.+1 - k))%:R) (event_not e) _) _ => [data|];
  last first.
  rewrite natrM -mulrA mulr_natl ler_muln2r /= natrB // mulrBl divff ?pnatr_eq0 //.
  by rewrite ler_subl_addr -ler_subl_addl.
rewrite ler_nat -[X in (_ * (X - _))%nat]card_ord.
apply: leq_trans (@few_win_often _ (beats data) k _) => [|i j]; last by rewrite /beats lt_asym.
apply/subset_leq_card/subsetP => t; rewrite !inE => /(missed_wins kn)/leq_trans; apply.
rewrite -[X in (_ <= X)%nat](card_preimset _ (@perm_inj _ (tperm t ord_max))).
by apply/eq_leq/eq_card => j; rewrite !inE /beats !residual_reorder tpermR.
Qed.
End JackknifePlus.
