# make check-unit [SEEDS="FIRST COUNT"]: the tests that need neither the plugin nor threads.

.PHONY: units check-unit

UNIT_TESTS := $(wildcard testsuite/unit/*.c)
UNIT_SOURCES := $(wildcard runtime/schedule/*.c) runtime/exec/race.c runtime/queue/contest.c \
	runtime/libm/avx2.c runtime/libm/avx512.c \
	$(addprefix runtime/base/,base.c boxes.c buffer.c locate.c spans.c tuning.c)
UNIT_HEADERS := $(wildcard runtime/schedule/*.h runtime/base/*.h runtime/libm/*.h) runtime/exec/race.h \
	runtime/queue/contest.h $(INTERFACE)

units: $(UNIT_TESTS:testsuite/%.c=$(BUILD)/%)

check-unit: units
	$(BUILD)/unit/cadence
	$(BUILD)/unit/contest
	$(BUILD)/unit/kernels
	$(BUILD)/unit/locate
	$(BUILD)/unit/libm
	$(BUILD)/unit/reciprocal
	$(BUILD)/unit/choices
	$(BUILD)/unit/offload
	$(BUILD)/unit/planner $(or $(SEEDS),1 500)

$(BUILD)/unit/kernels: $(addprefix runtime/exec/,kernels.c chart.c speculate.c) $(wildcard runtime/exec/*.h)
$(BUILD)/unit/reciprocal: runtime/libm/reciprocal.c
$(BUILD)/unit/offload: runtime/cuda/weigh.c $(wildcard runtime/cuda/*.h runtime/coherence/*.h)

$(BUILD)/unit/%: testsuite/unit/%.c $(UNIT_SOURCES) $(UNIT_HEADERS)
	@mkdir -p $(@D)
	$(CC) $(RUNTIME_FLAGS) $(CFLAGS) -fsanitize=undefined -fsanitize-undefined-trap-on-error \
		-o $@ $(filter %.c,$^) -lm

$(addprefix tidy/,$(UNIT_TESTS)): TIDY_FLAGS = $(RUNTIME_FLAGS)
lint-tidy: $(addprefix tidy/,$(UNIT_TESTS))
