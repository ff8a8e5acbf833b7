# Files that are compiled in. PATH becomes $(BUILD)/gen/PATH.inc, a list of byte values, for
#   static const unsigned char name[] = {
#   #include "PATH.inc"
#   };
# Add it to GENERATED, and make the object that includes it depend on it.

$(BUILD)/gen/%.inc: %
	@mkdir -p $(@D)
	@od -An -v -tu1 $< >$@.bytes
	@sed 's/[0-9][0-9]*/&,/g' $@.bytes >$@
	@rm $@.bytes

GENERATED += $(BUILD)/gen/policies/cluster.yaml.inc
$(BUILD)/src/policy/policy_set.o: $(BUILD)/gen/policies/cluster.yaml.inc
