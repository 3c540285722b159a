# Compiles every .v file in build/, so that the folders of sources stay as they are.
VPATH := $(filter-out build/,$(wildcard */))
SOURCES := $(addprefix build/,$(notdir $(wildcard *.v $(addsuffix *.v,$(VPATH)))))
COQC := coqc
COQFLAGS := -q -noglob -w -notation-overridden,-ambiguous-paths -Q build Certcp

$(SOURCES): build/%.v: %.v
	@mkdir -p build && cp $< $@

build/%.vo: build/%.v
	@echo "Checking $*.v" && $(COQC) $(COQFLAGS) $<

build/order.mk: $(SOURCES)
	@coqdep -Q build Certcp $^ > $@

.DELETE_ON_ERROR:
include build/order.mk
