# System packages. Everything compiled waits for `packages`, which under -j keeps the compiler
# from starting before it is installed. Only the goals listed here install; others just check.

NEEDS_demo := build
NEEDS_setup := build test image
NEEDS_test := build test
NEEDS_e2e := build test image e2e
NEEDS_lint := build test lint
NEEDS_format := lint
NEEDS_fuzz := build fuzz
NEEDS_bench := build test bench
NEEDS_conformance := build test
NEEDS_soak := build test
NEEDED := $(sort $(foreach goal,$(MAKECMDGOALS),$(NEEDS_$(goal))))

.PHONY: packages setup demo help

packages:
	@CC='$(CC)' scripts/packages $(if $(NEEDED),install,check) build $(NEEDED)

setup: packages ## install missing system packages, on Debian and Ubuntu

demo: $(BUILD)/respread ## print the plan for a single replica that moves without downtime
	$< --snapshot examples/single-replica/snapshot.yaml --policy-config-file policies/recommended.yaml

help: ## list these targets
	@awk -F ':.* [#][#] ' '/^[a-z0-9-]+:.* [#][#] / { printf "  %-12s %s\n", $$1, $$2 }' \
		Makefile mk/*.mk | sort
	@echo
	@echo "  SANITIZE=address,undefined or thread   build with sanitizers, in a folder of its own"
	@echo "  WERROR=1                               treat warnings as errors"
	@echo "  ONLY='word ...'                        run the tests whose name has one of the words"
	@echo "  KUBE_BIN=FOLDER                        take etcd and Kubernetes from there"
	@echo "  PREFIX=/usr/local DESTDIR=             where to install"
