# The HTML report carries its style and its script inside it.

PAGE_PARTS := $(patsubst %,$(BUILD)/gen/%.inc,$(wildcard src/report/page/*))
GENERATED += $(PAGE_PARTS)
$(BUILD)/src/report/page.o: $(PAGE_PARTS)
