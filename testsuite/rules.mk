# make check [TESTS="legality examples=jacobi2d.c wide_halo.c"]

.PHONY: check

check: product
	@$(MAKE) --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(JOBS)) standins units
	@CC='$(CC)' CXX='$(CXX)' BUILD='$(BUILD)' JOBS='$(JOBS)' TESTS='$(TESTS)' testsuite/run.sh

# make check-gpu [PARTS="examples tests random sanitizer bench"] needs a card. gpu-bundle only fills
# $(GPU_BUNDLE), for another machine. check-gpu-smoke tries it on the stand-in.
.PHONY: gpu-bundle check-gpu check-gpu-smoke

GPU_BUNDLE = $(BUILD)/gpu-bundle
RANDOM_PROGRAMS = 100

gpu-bundle: bench-gpu-build
	@rm -rf $(GPU_BUNDLE)
	@python3 -B testsuite/gpu/bundle.py --build '$(BUILD)' --cc '$(CC)' --jobs $(JOBS) \
		--count $(RANDOM_PROGRAMS) $(GPU_BUNDLE)
	@cp -r $(GPU_BENCH) $(GPU_BUNDLE)/bench

check-gpu: gpu-bundle
	@python3 $(GPU_BUNDLE)/run.py $(PARTS)

check-gpu-smoke: RANDOM_PROGRAMS = 5
check-gpu-smoke: gpu-bundle standins
	@LD_LIBRARY_PATH='$(abspath $(STANDIN_LIB))' python3 $(GPU_BUNDLE)/run.py --smoke --jobs $(JOBS) \
		$(or $(PARTS),examples tests random bench)

# It needs Debian's qemu-user, gcc-N-aarch64-linux-gnu, gcc-N-plugin-dev-aarch64-linux-gnu and
# libc6-dev-arm64-cross.
.PHONY: check-aarch64

AARCH64 = CC=aarch64-linux-gnu-gcc-$(shell $(CC) -dumpversion) BUILD='$(BUILD)/aarch64'

check-aarch64:
	@$(MAKE) --no-print-directory $(AARCH64) product
	@$(AARCH64) testsuite/aarch64.sh examples/*.c testsuite/stencil.vectors/*.c

# The core and the runtime again, under ASan and UBSan. The plugin's objects are the usual ones.
.PHONY: sanitized check-sanitized

SANITIZERS = -fsanitize=address,undefined -fno-sanitize-recover=all
SANITIZED_CORE = $(CORE_SOURCES:%.c=$(BUILD)/sanitized/%.o) $(PLANNER_OBJECTS:$(BUILD)/%=$(BUILD)/sanitized/%)

sanitized: $(BUILD)/stencil.so
	@$(MAKE) --no-print-directory BUILD='$(BUILD)/sanitized' CFLAGS='-O0 -g $(SANITIZERS)' \
		LDFLAGS='$(SANITIZERS)' $(SANITIZED_CORE) $(BUILD)/sanitized/libstencil.so
	$(CXX) -shared $(SANITIZERS) -o $(BUILD)/sanitized/stencil-body.so \
		$(filter-out $(LOADER_OBJECT),$(PLUGIN_OBJECTS)) $(SANITIZED_CORE) $(CORE_LIBRARIES)
	cp $< $(BUILD)/sanitized/

check-sanitized:
	@$(MAKE) --no-print-directory check TESTS=sanitized
