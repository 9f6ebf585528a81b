# make check [TESTS="legality examples=jacobi2d.c wide_halo.c"]

.PHONY: check

check: product
	@$(MAKE) --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(JOBS)) standins units
	@CC='$(CC)' CXX='$(CXX)' BUILD='$(BUILD)' JOBS='$(JOBS)' TESTS='$(TESTS)' testsuite/run.sh

# The core and the runtime again, under ASan and UBSan. The plugin's objects are the usual ones.
.PHONY: sanitized check-sanitized

SANITIZERS = -fsanitize=address,undefined -fno-sanitize-recover=all
SANITIZED_CORE = $(CORE_SOURCES:%.c=$(BUILD)/sanitized/%.o) $(PLANNER_OBJECTS:$(BUILD)/%=$(BUILD)/sanitized/%)

sanitized: $(BUILD)/stencil.so
	@$(MAKE) --no-print-directory BUILD='$(BUILD)/sanitized' CFLAGS='-O0 -g $(SANITIZERS)' \
		LDFLAGS='$(SANITIZERS)' $(SANITIZED_CORE) $(BUILD)/sanitized/libstencil.so
	$(CXX) -shared $(SANITIZERS) -o $(BUILD)/sanitized/stencil-body.so \
		$(filter-out $(LOADER_OBJECT),$(PLUGIN_OBJECTS)) $(SANITIZED_CORE) -lisl
	cp $< $(BUILD)/sanitized/

check-sanitized:
	@$(MAKE) --no-print-directory check TESTS=sanitized
