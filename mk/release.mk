# What leaves the checkout: an installation, a source tarball, and the container image's files.

PREFIX ?= /usr/local
# Some shells leave the tilde of PREFIX=~/.local as it is.
override PREFIX := $(if $(filter ~/%,$(PREFIX)),$(subst ~/,$(HOME)/,$(PREFIX)),$(PREFIX))
BINDIR ?= $(PREFIX)/bin
DATADIR ?= $(PREFIX)/share
IMAGE_ROOT ?= $(BUILD)/image

COMPLETION_bash := bash-completion/completions/respread
COMPLETION_zsh := zsh/site-functions/_respread
COMPLETION_fish := fish/vendor_completions.d/respread.fish
SHELLS := bash zsh fish
POLICIES = $(wildcard policies/*.yaml policies/*/*.yaml)

.PHONY: install uninstall dist image-root

$(BUILD)/completion.%: $(BUILD)/respread
	@$< completion $* >$@

install: $(BUILD)/respread $(SHELLS:%=$(BUILD)/completion.%) ## install the program, also as kubectl respread, its manual page, completions and policies
	install -D -m 755 $< "$(DESTDIR)$(BINDIR)/respread"
	ln -sf respread "$(DESTDIR)$(BINDIR)/kubectl-respread"
	install -D -m 644 docs/respread.1 "$(DESTDIR)$(DATADIR)/man/man1/respread.1"
	@set -e; $(foreach name,$(SHELLS),install -D -m 644 $(BUILD)/completion.$(name) \
		"$(DESTDIR)$(DATADIR)/$(COMPLETION_$(name))";)
	@set -e; for policy in $(POLICIES); do \
		install -D -m 644 $$policy "$(DESTDIR)$(DATADIR)/respread/$$policy"; done

uninstall: ## remove what install put in place
	rm -f "$(DESTDIR)$(BINDIR)/respread" "$(DESTDIR)$(BINDIR)/kubectl-respread"
	rm -f "$(DESTDIR)$(DATADIR)/man/man1/respread.1"
	rm -f $(foreach name,$(SHELLS),"$(DESTDIR)$(DATADIR)/$(COMPLETION_$(name))")
	rm -rf "$(DESTDIR)$(DATADIR)/respread"

dist: ## pack the sources as build/respread-VERSION.tar.gz
	@scripts/dist $(BUILD)/respread-$(VERSION).tar.gz

# Only the default folder is ours to empty; one that the user names must be new.
image-root: $(BUILD)/respread ## assemble the container image's files in build/image
	@scripts/packages check image
	@rm -rf $(BUILD)/image
	scripts/image-root $< "$(IMAGE_ROOT)"
