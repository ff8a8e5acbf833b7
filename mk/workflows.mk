ACTIONLINT ?= "$$(scripts/tool actionlint)"

.PHONY: lint-workflows

lint: lint-workflows

# actionlint hands each step's script to shellcheck, which is one of the packages.
lint-workflows: packages
	@$(ACTIONLINT) $(wildcard .github/workflows/*.yaml)
