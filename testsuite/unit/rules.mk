# make check-unit [SEEDS="FIRST COUNT"]: the tests that need neither the plugin nor threads.

.PHONY: units check-unit

PLANNER_SOURCES := $(wildcard runtime/schedule/*.c) $(addprefix runtime/base/,base.c boxes.c tuning.c)
PLANNER_HEADERS := $(wildcard runtime/schedule/*.h runtime/base/*.h) $(INTERFACE)

units: $(BUILD)/unit/planner

check-unit: units
	$(BUILD)/unit/planner $(or $(SEEDS),1 500)

$(BUILD)/unit/planner: testsuite/unit/planner.c $(PLANNER_SOURCES) $(PLANNER_HEADERS)
	@mkdir -p $(@D)
	$(CC) $(RUNTIME_FLAGS) $(CFLAGS) -fsanitize=undefined -fsanitize-undefined-trap-on-error \
		-o $@ $(filter %.c,$^)

tidy/testsuite/unit/planner.c: TIDY_FLAGS = $(RUNTIME_FLAGS)
lint-tidy: tidy/testsuite/unit/planner.c
