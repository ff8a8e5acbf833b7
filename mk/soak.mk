.PHONY: soak soak-memory soak-busy

MINUTES ?= 10
SEED ?= 1
SOAK = RESPREAD=$(abspath $<) PYTHONPATH=tests $(PYTHON) -B

soak: soak-memory soak-busy ## both of the next two, on a real control plane

soak-memory: $(BUILD)/respread ## run 1,000 cycles under pod churn; memory must stay flat
	@$(SOAK) tests/soak/soak.py

soak-busy: $(BUILD)/respread ## cure drift amid others' changes, for MINUTES=10 with SEED=1; no false miss
	@$(SOAK) tests/soak/busy.py --minutes $(MINUTES) --seed $(SEED)
