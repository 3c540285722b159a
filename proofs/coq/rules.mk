# Compiles every .v file in build/, so that the folders of sources stay as they are.
VPATH := theorems checker measures floats
SOURCES := $(addprefix build/,$(notdir $(wildcard $(addsuffix /*.v,$(VPATH)))))
COQC := coqc
COQFLAGS := -q -noglob -w -notation-overridden,-ambiguous-paths -Q . Certcp

$(SOURCES): build/%.v: %.v
	@mkdir -p build && cp $< $@

build/%.vo: build/%.v
	@echo "Checking $*.v" && cd build && $(COQC) $(COQFLAGS) $*.v

build/order.mk: $(SOURCES)
	@coqdep -Q build Certcp $^ > $@

.DELETE_ON_ERROR:
include build/order.mk
