# The program through which e2e tests make single writes: see tests/support/writer.py.

e2e: $(BUILD)/tests/e2e/writer

$(BUILD)/tests/e2e/writer: $(BUILD)/tests/e2e/writer.o $(LIBRARY)
	@echo "  LD  $@"
	@$(CC) $(ALL_CFLAGS) $(LDFLAGS) $^ $(LIBS) -o $@
