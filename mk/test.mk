# ONLY="word ..." keeps the tests whose name contains one of the words; JOBS sets the workers.
# KUBERNETES=1.30 picks the release of the control plane.

PYTHON ?= python3
JOBS ?= 2
RUN_TESTS = RESPREAD=$(abspath $(BUILD)/respread) $(PYTHON) -B tests/run.py -j $(JOBS) -k '$(ONLY)'
export KUBERNETES KUBE_BIN PYTHON

.PHONY: test e2e

test: $(BUILD)/respread $(UNIT_TESTS) ## run the unit and black-box tests; needs no cluster
	@$(RUN_TESTS) $(UNIT_TESTS) tests/cli

e2e: $(BUILD)/respread ## run the tests on a real control plane, of the release KUBERNETES
	@scripts/tool kube-apiserver >/dev/null
	@$(RUN_TESTS) tests/e2e
