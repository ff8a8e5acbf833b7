.PHONY: soak

soak: $(BUILD)/respread ## run 1,000 cycles under pod churn on a real control plane; memory must stay flat
	@RESPREAD=$(abspath $<) PYTHONPATH=tests $(PYTHON) -B tests/soak/soak.py
