# Each tests/fuzz/NAME.c starts from tests/fuzz/seeds/NAME. What it learns, and any input that
# fails, stays in build/fuzz; `build/fuzz/NAME FILE` runs that input again.

FUZZ_SECONDS ?= 120
FUZZ_CC ?= clang
FUZZERS = $(or $(ONLY),$(basename $(notdir $(wildcard tests/fuzz/*.c))))
FUZZ_BUILD := build/fuzz
FUZZ_SEEDS_snapshot := tests/data
FUZZ_SEEDS_policy := policies
FUZZ_SEEDS_tenant := policies tests/fuzz/seeds/policy

.PHONY: fuzz

fuzz: packages ## run libFuzzer over each reader for FUZZ_SECONDS, or over those in ONLY
	@$(MAKE) --no-print-directory CC=$(FUZZ_CC) BUILD=$(FUZZ_BUILD) \
		SANITIZE=fuzzer-no-link,address,undefined $(FUZZERS:%=$(FUZZ_BUILD)/%)
	@set -e; $(foreach name,$(FUZZERS),echo "  FUZZ $(name)"; mkdir -p $(FUZZ_BUILD)/corpus/$(name); \
		$(FUZZ_BUILD)/$(name) -max_total_time=$(FUZZ_SECONDS) -timeout=10 -verbosity=0 \
		-print_funcs=0 -print_final_stats=1 -artifact_prefix=$(FUZZ_BUILD)/$(name)- \
		$(FUZZ_BUILD)/corpus/$(name) tests/fuzz/seeds/$(name) $(FUZZ_SEEDS_$(name));)

$(FUZZERS:%=$(FUZZ_BUILD)/%): $(FUZZ_BUILD)/%: $(FUZZ_BUILD)/tests/fuzz/%.o $(LIBRARY)
	@echo "  LD  $@"
	@$(CC) $(ALL_CFLAGS) -fsanitize=fuzzer $(LDFLAGS) $^ $(LIBS) -o $@
