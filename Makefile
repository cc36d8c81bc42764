# See README.md for the targets. CC, CPPFLAGS, CFLAGS and LDFLAGS are yours to set.
VERSION := 0.1.0
BUILD := build
CFLAGS ?= -O2 -g
JOBS := $(shell nproc)

WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wundef \
	-Wvla -Wpointer-arith -Wwrite-strings
LANGUAGE := -std=gnu11 -D_GNU_SOURCE -DPMC_VERSION='"$(VERSION)"' -Ipreload -Ipreload/include -Icli
CODEGEN := -fPIC -fvisibility=hidden -fno-plt -ftls-model=initial-exec -fno-math-errno \
	-ffunction-sections -fdata-sections
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) $(CODEGEN) $(CPPFLAGS) $(CFLAGS) -MMD -MP
# inih keeps its options in globals, so the library links a private copy.
CORE_LIBS := -l:libinih.a

ARCH := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine)))
objects = $(patsubst %,$(BUILD)/obj/%.o,$(wildcard $(foreach d,$(1),$(d)/*.c $(d)/*.S)))
HOOK_OBJECTS := $(call objects,preload/hooks)
CORE_OBJECTS := $(filter-out $(HOOK_OBJECTS),$(call objects,preload/* preload/arch/$(ARCH)))
CLI_OBJECTS := $(call objects,cli cli/*)

LIBRARY := $(BUILD)/libpmcinject.so
COMMAND := $(BUILD)/pmcinject
# Everything but the hooks, for the command and the unit tests.
CORE := $(BUILD)/libcore.a

.PHONY: all library arm64 demo test lint format bench clean
.DELETE_ON_ERROR:

all: library $(COMMAND)
library: $(LIBRARY)

$(BUILD)/obj/%.o: % Makefile
	@mkdir -p $(@D)
	$(COMPILE) -c $< -o $@

# A hooked call runs code of these before any vector register is saved: see functions/thunk.h.
$(patsubst %,$(BUILD)/obj/preload/%.c.o,functions/calls hooks/markers regions/name regions/regions): \
	COMPILE += -mgeneral-regs-only
$(BUILD)/obj/preload/events/builtin.c.o: $(wildcard config/*.ini)
# The sanitizers call these hooks before they are ready for instrumented code.
$(BUILD)/obj/preload/hooks/limit.c.o: override CFLAGS += -fno-sanitize=all
$(BUILD)/obj/cli/html/page.c.o: $(wildcard cli/html/*.html cli/html/*.css cli/html/*.js)

# -z now: a lazy binding would run the dynamic linker inside a marker or a signal handler.
$(LIBRARY): $(HOOK_OBJECTS) $(CORE_OBJECTS)
	$(CC) $(CFLAGS) -shared -Wl,-soname,libpmcinject.so,-z,now,-z,nodelete,--gc-sections \
		-Wl,--exclude-libs,ALL $(LDFLAGS) $^ $(CORE_LIBS) -o $@

$(CORE): $(CORE_OBJECTS)
	$(RM) $@
	$(AR) qcs $@ $^

$(COMMAND): $(CLI_OBJECTS) $(CORE)
	$(CC) $(CFLAGS) -Wl,--gc-sections $(LDFLAGS) $^ $(CORE_LIBS) -ljansson -lm -o $@

$(BUILD)/unit/%: tests/unit/%.c $(CORE)
	@mkdir -p $(@D)
	$(COMPILE) $(LDFLAGS) $< $(CORE) $(CORE_LIBS) -lm -o $@

# The library and the command, cross-compiled against Debian's arm64 packages.
arm64:
	scripts/install-packages build arm64
	sysroot=$$(scripts/arm64-pmu-vm sysroot) && $(MAKE) -j$(JOBS) all BUILD=$(BUILD)/arm64 \
		CC="aarch64-linux-gnu-gcc --sysroot=$$sysroot"

demo:
	scripts/install-packages build demo
	$(MAKE) -j$(JOBS) all
	scripts/demo $(LIBRARY)

test:
	scripts/install-packages build test arm64
	$(MAKE) -j$(JOBS) all
	MAKEFLAGS= BUILD=$(abspath $(BUILD)) bats $(BATS_FLAGS) $(or $(TESTS),tests)

bench:
	scripts/install-packages build bench
	$(MAKE) -j$(JOBS) all
	BUILD=$(abspath $(BUILD)) tests/bench/run $(BENCH)

lint:
	scripts/install-packages build test lint
	scripts/lint $(FILES) -- $(LANGUAGE) $(WARNINGS)

format:
	scripts/lint --fix $(FILES)

clean:
	$(RM) -r $(BUILD)

include scripts/packaging/install.mk

-include $(patsubst %.o,%.d,$(HOOK_OBJECTS) $(CORE_OBJECTS) $(CLI_OBJECTS))
-include $(wildcard $(BUILD)/unit/*.d)
