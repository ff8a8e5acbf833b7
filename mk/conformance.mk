# CONFORMANCE="--seeds 7,40-45 --large-seeds=" runs a part; see docs/conformance.md.

.PHONY: conformance

conformance: $(BUILD)/respread ## compare thousands of predictions with the real kube-scheduler
	@scripts/tool kube-apiserver >/dev/null
	@RESPREAD=$(abspath $<) PYTHONPATH=tests $(PYTHON) -B -m conformance \
		--evidence $(BUILD)/conformance $(CONFORMANCE)
