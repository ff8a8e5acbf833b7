# Each C file is a target of its own, so lint runs on every core and repeats only what changed.

CLANG_FORMAT ?= clang-format
CLANG_TIDY ?= clang-tidy
RUFF ?= "$$(scripts/tool ruff)"
# How far the static analyzer follows each function. Its own default, 225000, takes minutes longer.
ANALYZER_NODES ?= 75000
export CLANG_FORMAT CLANG_TIDY

LINTED_SOURCES = $(SOURCES) $(wildcard tests/*/*.c tests/*/*/*.c)
LINTED_HEADERS = $(wildcard include/respread/*.h src/*/*.h src/*/*/*.h src/*/*/*/*.h \
	tests/*/*.h tests/*/*/*.h)
LINT_STAMPS = $(patsubst %,$(BUILD)/lint/%.ok,$(LINTED_HEADERS) $(LINTED_SOURCES))
SHELL_SCRIPTS = .ci/run $(shell grep -lE '^.!/.*[/ ](ba)?sh$$' scripts/*)
ALL_CORES = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell getconf _NPROCESSORS_ONLN))

.PHONY: lint lint-layout lint-python lint-shell lint-c lint-layers format

lint: packages ## run clang-format, clang-tidy, ruff and shellcheck, and check the layers
	@$(MAKE) --no-print-directory --keep-going --output-sync $(ALL_CORES) \
		lint-layout lint-python lint-shell lint-layers lint-c

lint-layout:
	@$(CLANG_FORMAT) --dry-run --Werror $(LINTED_HEADERS) $(LINTED_SOURCES)

lint-python:
	@$(RUFF) check --quiet .
	@$(RUFF) format --quiet --diff .

lint-shell:
	@shellcheck $(SHELL_SCRIPTS)

lint-layers: $(SOURCES:%.c=$(BUILD)/%.o)
	@$(PYTHON) scripts/layers $(BUILD) $(ACYCLIC)

lint-c: $(LINT_STAMPS)

# The typedef keeps a header of nothing but macros from being an empty translation unit.
$(BUILD)/lint/%.h.ok: %.h $(LINTED_HEADERS)
	@echo 'typedef int compiles_alone;' | \
		$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -Werror -fsyntax-only -include $< -x c -
	@mkdir -p $(@D) && touch $@

$(BUILD)/lint/%.c.ok: %.c $(LINTED_HEADERS) .clang-tidy | $(GENERATED)
	@echo "  TIDY $<"
	@$(CLANG_TIDY) --quiet $< -- $(ALL_CPPFLAGS) -std=c11 -fno-caret-diagnostics \
		-Xclang -analyzer-config -Xclang max-nodes=$(ANALYZER_NODES)
	@mkdir -p $(@D) && touch $@

format: packages ## lay out the C and Python sources
	@$(CLANG_FORMAT) -i $(LINTED_HEADERS) $(LINTED_SOURCES)
	@$(RUFF) check --quiet --select I --fix .
	@$(RUFF) format --quiet .
