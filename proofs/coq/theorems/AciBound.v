(** On every stream, adaptive conformal inference misses a share of rounds close to alpha.

    Entry aci-bound: all of it. *)

From Certcp Require Import Prelude.
From Certcp Require Export Extended.
Local Open Scope ring_scope.

Section AciBound.
Context {R : realFieldType} {d : unit} {T : orderType d}.
Add Ring laws : (ring_laws R).

(** Any scores and any thresholds, one of each for every round. *)
Variables (score : nat -> T) (threshold : nat -> extended T) (alpha step first_level : R).

Definition miss t : bool := (threshold t < Finite (score t))%O.
Definition misses rounds : R := \sum_(t < rounds) (miss t)%:R.

(** The level at the start of round t, without projection. *)
Fixpoint level t : R := if t is s.+1 then level s + step * (alpha - (miss s)%:R) else first_level.

Hypotheses (alpha01 : 0 <= alpha <= 1) (step0 : 0 < step).
Hypothesis first_in_range : - step <= first_level <= 1 + step.
Hypothesis accepts_all : forall t, level t < 0 -> threshold t = PlusInf.
Hypothesis accepts_none : forall t, 1 <= level t -> threshold t = MinusInf.

Theorem aci_identity rounds :
  step * (misses rounds - alpha * rounds%:R) = first_level - level rounds.
Proof.
elim: rounds => [|t IH]; first by rewrite /misses big_ord0 mulr0 !subrr mulr0.
rewrite /misses big_ord_recr /= -/(misses t) opprD addrA -IH mulrS.
by move: (misses t) (t%:R : R) ((miss t)%:R : R) => total count last; ring_in R.
Qed.

Theorem aci_level_in_range t : - step <= level t <= 1 + step.
Proof.
case/andP: alpha01 => alpha0 alpha1; elim: t => //= t /andP[above below].
case missed : (miss t).
  have level0 : 0 <= level t.
    by rewrite leNgt; apply: contraTN missed => /accepts_all; rewrite /miss => ->.
  rewrite ler_naddr ?pmulr_rle0 ?subr_le0 // andbT ler_paddl // mulrBr mulr1.
  by rewrite ler_addr pmulr_rge0.
have level1 : level t < 1.
  by rewrite ltNge; apply: contraFN missed => /accepts_none; rewrite /miss => ->.
by rewrite subr0 ler_paddr ?pmulr_rge0 //= ler_add ?(ltW level1) // ger_pmulr.
Qed.

Theorem aci_bound rounds : (0 < rounds)%nat ->
  `|misses rounds / rounds%:R - alpha| <=
    (Num.max first_level (1 - first_level) + step) / (step * rounds%:R).
Proof.
rewrite -(ltr0n R) => some; have scale : 0 < step * rounds%:R by exact: mulr_gt0.
rewrite ler_pdivl_mulr // -(gtr0_norm scale) -normrM mulrCA mulrBl mulfVK ?gt_eqF // aci_identity.
have /andP[above below] := aci_level_in_range rounds; rewrite ler_norml; apply/andP; split.
  rewrite ler_oppl opprB (le_trans (ler_sub below (lexx _))) // addrAC ler_add2r.
  by rewrite le_maxr lexx orbT.
by rewrite ler_add ?le_maxr ?lexx // ler_oppl.
Qed.
End AciBound.
