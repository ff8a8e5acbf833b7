# The command line's reference is written from the tables in src/cli. A test fails when it is stale.

REFERENCE_PAGES := docs/cli.md docs/respread.1

.PHONY: docs

$(BUILD)/reference: $(BUILD)/tests/docs/reference.o $(LIBRARY)
	@echo "  LD  $@"
	@$(CC) $(ALL_CFLAGS) $(LDFLAGS) $^ $(LIBS) -o $@

docs: $(BUILD)/reference ## bring docs/cli.md and the manual page up to date with the flag table
	@set -e; for page in $(REFERENCE_PAGES); do $< $$page >$<.page; cp $<.page $$page; done

test: $(BUILD)/reference
