# `make` checks every proof here. See ../../docs/coq.md.
.DEFAULT_GOAL := all
.PHONY: all
include rules.mk
all: $(SOURCES:.v=.vo)
