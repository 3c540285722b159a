(** What a certificate's Claim.v imports: the claims, and the tactic that runs the checker. *)

From Coq Require Export NArith QArith List.
From Certcp Require Export CheckAudit.
Export ListNotations.

(** Numbers are passed by name, as in
    [least_rank (Marginal (alpha := 0.1)) (n := 9) (rank := 9)]. *)
Arguments Marginal {alpha}%Q.
Arguments PAC {alpha delta}%Q.
Arguments least_rank promise {n rank}%N.
Arguments least_size promise {order n}%N.
Arguments staircase promise {first last rank breakpoints}%N.
Arguments least_ranks promise rows%N.
Arguments least_sizes promise rows%N.
Arguments tail_between {n k}%N {p lower upper}%Q.

Definition finite (values : list Q) : list number := map (@Finite Q) values.
Arguments finite values%Q.

(** The kernel runs the checker at [Qed], and refuses the proof unless the answer is [true]. *)
Ltac run_the_checker :=
  lazymatch goal with
  | |- @least_rank ?promise ?n ?rank => refine (@check_rank_sound promise n rank _)
  | |- @least_size ?promise ?order ?n => refine (@check_size_sound promise order n _)
  | |- least_ranks ?promise ?rows => refine (@check_ranks_sound promise rows _)
  | |- least_sizes ?promise ?rows => refine (@check_sizes_sound promise rows _)
  | |- @staircase ?promise ?first ?last ?rank ?breakpoints =>
      refine (@check_staircase_sound promise first last rank breakpoints _)
  | |- @tail_between ?n ?k ?p ?lower ?upper => refine (@check_tail_sound n k p lower upper _)
  | |- audit_is_true ?audit ?promise => refine (@check_audit_sound audit promise _)
  end;
  vm_cast_no_check (eq_refl true).
