NEEDS_browser := build test browser

.PHONY: browser

browser: $(BUILD)/respread ## test the HTML pages in Chromium, a few on a real control plane
	@$(RUN_TESTS) tests/browser
