# A dry run with no policy says what the recommended one would do.
GENERATED += $(BUILD)/gen/policies/recommended.yaml.inc
$(BUILD)/src/controller/unlocks.o: $(BUILD)/gen/policies/recommended.yaml.inc
