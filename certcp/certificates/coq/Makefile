# Written by certcp verify --coq. It needs Coq 8.16, MathComp 1.15, Mczify and Bignums. On Debian 12:
#   apt-get install --no-install-recommends make coq libcoq-mathcomp-zify libcoq-bignums
#
# make         succeeds if Claim.v is proved, unless what it proves is that a deployment fails
# make proof   succeeds if Claim.v is proved, whatever it says
.DEFAULT_GOAL := verdict
.PHONY: verdict proof
include rules.mk

verdict: proof
	@if grep -q '^Theorem .*does_not_pass' Claim.v; then \
	  echo "The claim is true, and it is that the deployment DOES NOT PASS."; exit 4; fi
	@echo "The claim is true."

proof: build/Check.vo
	@echo "Checking Claim.v" && cp Claim.v build/Claim.v
	@cd build && $(COQC) $(COQFLAGS) Claim.v || { echo "The claim is NOT PROVED."; exit 1; }
	@echo "Coq has proved:" && sed -n '/^Theorem/{N;p;}' Claim.v
