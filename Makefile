# `make help` lists the targets. Rules beyond the build itself are in mk/.

VERSION := 0.3.0
comma := ,
BUILD ?= build$(if $(SANITIZE),/$(subst $(comma),-,$(SANITIZE)))

PACKAGES := libcurl jansson yaml-0.1 openssl libevent libevent_openssl glib-2.0
WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wformat=2 -Wvla \
	-Wstrict-prototypes -Wmissing-prototypes $(if $(WERROR),-Werror)
SANITIZER := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer)

CFLAGS ?= $(if $(SANITIZE),-O1,-O2) -g
# Scores are compared with the scheduler's to the last bit, so multiply-adds must not be fused.
ALL_CFLAGS = -std=c11 -pthread -ffp-contract=off $(WARNINGS) $(SANITIZER) $(CFLAGS)
ALL_CPPFLAGS = -D_POSIX_C_SOURCE=200809L -DRESPREAD_VERSION='"$(VERSION)"' -Iinclude -I$(BUILD)/gen \
	$(PACKAGE_CFLAGS) $(CPPFLAGS)
# As system headers, the libraries' own are spared our warnings and clang-tidy.
FIND_CFLAGS = $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(PACKAGES)))
PACKAGE_CFLAGS = $(eval PACKAGE_CFLAGS := $$(FIND_CFLAGS))$(PACKAGE_CFLAGS)
LIBS = $(shell pkg-config --libs $(PACKAGES)) -lm

SOURCES := $(sort $(wildcard src/*/*.c src/*/*/*.c src/*/*/*/*.c))
# The folders of src/ in which `make lint` allows no cycle of includes or calls.
ACYCLIC := controller document plan sched snapshot strategies
LIBRARY := $(BUILD)/librespread.a
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(sort $(wildcard tests/unit/*_test.c)))
TEST_SUPPORT := $(BUILD)/libsupport.a

.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: all clean

all: $(BUILD)/respread ## build build/respread

$(BUILD)/%.o: %.c | packages
	@mkdir -p $(@D)
	@echo "  CC  $<"
	@$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c $< -o $@

$(LIBRARY): $(patsubst %.c,$(BUILD)/%.o,$(filter-out src/cli/main.c,$(SOURCES)))
$(TEST_SUPPORT): $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/unit/support/*.c))
$(LIBRARY) $(TEST_SUPPORT):
	@rm -f $@
	@$(AR) qcs $@ $^

$(BUILD)/respread: $(BUILD)/src/cli/main.o $(LIBRARY)
	@echo "  LD  $@"
	@$(CC) $(ALL_CFLAGS) $(LDFLAGS) $^ $(LIBS) -o $@

$(BUILD)/tests/unit/%_test: $(BUILD)/tests/unit/%_test.o $(TEST_SUPPORT) $(LIBRARY)
	@echo "  LD  $@"
	@$(CC) $(ALL_CFLAGS) $(LDFLAGS) $^ $(LIBS) $(shell pkg-config --libs check) -o $@

clean: ## remove everything built
	rm -rf build

include $(sort $(wildcard mk/*.mk))
-include $(wildcard $(SOURCES:%.c=$(BUILD)/%.d) $(BUILD)/tests/*/*.d $(BUILD)/tests/*/*/*.d)
