# tests/bench/run.py --help shows how to run one shape or one size.

.PHONY: bench

bench: $(BUILD)/respread ## measure time and memory at 500 and 5,000 nodes; ONLY names shapes
	@RESPREAD=$(abspath $<) $(PYTHON) -B tests/bench/run.py $(ONLY)
