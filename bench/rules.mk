# make bench [CASES="jacobi2d heat3d"] [ROUNDS=5] [ISA=avx2]; bench-others, bench-passes,
# bench-sizes and bench-scale take the same. Those that draw a chart take CHART=FILE.
# With no CASES and no ISA, bench goes on to bench-harbour and bench-ranks.

.PHONY: bench bench-others bench-passes bench-sizes bench-scale bench-limits bench-ranks

BENCH_OPTIONS = --cc '$(CC)' --build '$(BUILD)' $(if $(ROUNDS),--rounds $(ROUNDS)) \
	$(if $(ISA),--isa $(ISA))
CHART_OPTION = $(if $(CHART),--chart '$(CHART)')

bench: product
	@python3 bench/bench.py $(BENCH_OPTIONS) $(CHART_OPTION) $(CASES)
	@$(if $(CASES)$(ISA),,$(MAKE) --no-print-directory bench-harbour bench-ranks)

bench-others: product
	@python3 bench/bench.py --others $(BENCH_OPTIONS) $(CHART_OPTION) $(CASES)

bench-passes bench-sizes bench-scale: bench-%: product
	@python3 bench/$*.py $(BENCH_OPTIONS) $(CASES)

# make bench-kernels [THREADS=2] takes CASES, ROUNDS and ISA. The default is one thread.

.PHONY: bench-kernels

KERNEL_CASES = $(or $(CASES:%=bench/kernels/%.c),$(sort $(wildcard bench/kernels/*.c)))

bench-kernels: product
	@python3 bench/programs.py --build '$(BUILD)' --threads $(or $(THREADS),1) \
		$(if $(ROUNDS),--rounds $(ROUNDS)) $(if $(ISA),--isa $(ISA)) $(KERNEL_CASES)

# make bench-whole: the same, for what would end the time tiles of whole applications.

.PHONY: bench-whole bench-harbour

WHOLE_CASES = $(sort $(wildcard $(or $(CASES:%=bench/whole/%*),bench/whole/*)))

bench-whole: product
	@python3 bench/programs.py --build '$(BUILD)' --threads $(or $(THREADS),1) \
		$(if $(ROUNDS),--rounds $(ROUNDS)) $(if $(ISA),--isa $(ISA)) $(WHOLE_CASES)

bench-harbour: product
	@$(MAKE) --no-print-directory bench-whole WHOLE_CASES=examples/harbour

# make bench-model [THREADS=64] takes CASES. Its library is the runtime, with the machine and the
# executor replaced.

.PHONY: bench-model bench-sharing

MODEL_SOURCES := $(wildcard bench/model/*.c)

bench-model: product
	@$(MAKE) --no-print-directory --silent $(BUILD)/bench/libstencil_model.so
	@python3 bench/model.py $(BENCH_OPTIONS) $(if $(THREADS),--threads $(THREADS)) $(CASES)

$(BUILD)/bench/libstencil_model.so: $(MODEL_SOURCES) $(wildcard bench/model/*.h) $(RUNTIME_OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(RUNTIME_FLAGS) $(CFLAGS) -fno-lto -shared -fPIC -o $@ $(filter-out %.h,$^) -lm \
		-Wl,--wrap=read_machine,--wrap=execute_schedule

$(addprefix tidy/,$(MODEL_SOURCES)): TIDY_FLAGS = $(RUNTIME_FLAGS)
lint-tidy: $(addprefix tidy/,$(MODEL_SOURCES))

# A full machine: a serial program on each core, and then an unbound MPI rank on each.
SHARING = python3 bench/programs.py --build '$(BUILD)' --flags '-O2 -ffp-contract=off -DBY_HAND' \
	--rounds $(or $(ROUNDS),7)

bench-sharing: product
	@$(SHARING) --copies $$(nproc) --size '300 300 500' examples/poisson.c
	@$(SHARING) --size '400 1000' bench/mpi/halo.c

# Ordinary loops under everyday flags; and then programs that have little or nothing to gain.
.PHONY: bench-idioms

IDIOMS = python3 bench/programs.py --build '$(BUILD)' --flags '-O2 -ffp-contract=off -fopenmp' \
	--rounds $(or $(ROUNDS),5)

bench-idioms: product
	@$(IDIOMS) --plugin-flags=-fplugin-arg-stencil-strict=all $(wildcard bench/idioms/*.c*)
	@$(IDIOMS) $(wildcard bench/idioms/slow/*.c*)
	@$(IDIOMS) --size 64 bench/idioms/slow/small_calls.c

# make bench-peers [PEERS="clang Devito"] takes CASES, ROUNDS and CHART. CLANG names the compiler,
# and PEERS_PYTHON an interpreter with Devito and Halide, if not those that deps-peers installs.
# QUICK=1 runs the plain build and the distant peers only once.
# bench-peers-smoke checks their results at small sizes. bench/peers/__init__.py has their settings.

.PHONY: bench-peers bench-peers-smoke deps-peers

PEERS_VENV = $(BUILD)/peers-venv
PEERS_PYTHON = $(or $(wildcard $(PEERS_VENV)/bin/python),python3)

bench-peers bench-peers-smoke: product $(filter deps-peers,$(MAKECMDGOALS))
	@PYTHONPATH=bench python3 -m peers $(CASES) $(BENCH_OPTIONS) $(CHART_OPTION) \
		--python '$(PEERS_PYTHON)' $(if $(PEERS),--peers $(PEERS)) \
		$(if $(QUICK),--quick) $(if $(filter %-smoke,$@),--smoke --rounds 2)

deps-peers: after-deps
	@.ci/install-deps.sh peers
	python3 -m venv $(PEERS_VENV)
	$(PEERS_VENV)/bin/pip install --quiet --disable-pip-version-check -r bench/peers/requirements.txt

LIMITS_FLAGS = -std=c11 -D_GNU_SOURCE -O2 -march=native -fopenmp -ffp-contract=off $(WARNINGS)

bench-limits:
	@mkdir -p $(BUILD)/bench
	@$(CC) $(LIMITS_FLAGS) -o $(BUILD)/bench/limits bench/limits.c
	@$(BUILD)/bench/limits

tidy/bench/limits.c: TIDY_FLAGS = $(LIMITS_FLAGS)
lint-tidy: tidy/bench/limits.c

bench-ranks: product
	@python3 bench/ranks.py --cc '$(CC)' --mpicc '$(MPICC)' --build '$(BUILD)' \
		$(if $(ROUNDS),--rounds $(ROUNDS))

# make bench-gpu takes the same too. bench-gpu-build only fills $(GPU_BENCH), which can be carried
# to a machine that has a GPU and no compiler: there, run `python3 bench/gpu.py --programs FOLDER`.
# bench-gpu-smoke runs tiny sizes on the stand-in. bench-gpu-code needs the toolkit, but no GPU.

.PHONY: bench-gpu bench-gpu-build bench-gpu-smoke bench-gpu-code

GPU_BENCH = $(BUILD)/bench-gpu
GPU_CASES = $(or $(CASES),jacobi2d heat3d wave3d hdiff vadv)
GPU_BENCH_FLAGS = -std=c11 -O2 -ffp-contract=off -isystem examples $(WARNINGS)
GPU_BENCH_HEADERS = $(wildcard bench/gpu/*.h) examples/case.h
RUN_GPU_BENCH = python3 bench/gpu.py --programs '$(GPU_BENCH)' $(if $(ROUNDS),--rounds $(ROUNDS))

bench-gpu: bench-gpu-build
	@$(RUN_GPU_BENCH) $(CASES)

bench-gpu-smoke: bench-gpu-build standins
	@LD_LIBRARY_PATH='$(abspath $(STANDIN_LIB))' $(RUN_GPU_BENCH) --smoke $(CASES)

bench-gpu-code: product standins
	@$(MAKE) --no-print-directory --silent $(GPU_BENCH)/copy-plugin \
		$(patsubst examples/%.c,$(GPU_BENCH)/%-plugin,$(wildcard examples/*.c))
	@python3 bench/gpu_code.py --build '$(BUILD)' $(CASES)

bench-gpu-build: product
	@$(MAKE) --no-print-directory --silent $(addprefix $(GPU_BENCH)/,libstencil.so bandwidth \
		$(GPU_CASES:=-baseline) $(GPU_CASES:=-plugin))

# Under the name for the linker, and the name for the loader.
$(GPU_BENCH)/libstencil.so: $(BUILD)/libstencil.so
	@mkdir -p $(@D)
	cp $< $<.$(SOVERSION) $(@D)

BUILD_FOR_GPU = $(CC) -O2 -ffp-contract=off -Iexamples -fplugin=$(abspath $(BUILD))/stencil.so \
	-fplugin-arg-stencil-target=cuda -fplugin-arg-stencil-strict=all -o $@ $< \
	-L$(@D) -Wl,-rpath,'$$ORIGIN' -lstencil -lm

$(GPU_BENCH)/%-plugin: examples/%.c examples/case.h $(BUILD)/stencil.so $(GPU_BENCH)/libstencil.so
	$(BUILD_FOR_GPU)

$(GPU_BENCH)/copy-plugin: bench/gpu/copy.c $(BUILD)/stencil.so $(GPU_BENCH)/libstencil.so
	$(BUILD_FOR_GPU)

$(GPU_BENCH)/%-baseline: bench/gpu/%.c bench/gpu/device.c bench/gpu/steps.c $(GPU_BENCH_HEADERS)
	@mkdir -p $(@D)
	$(CC) $(GPU_BENCH_FLAGS) -o $@ $(filter %.c,$^) -ldl -lm

$(GPU_BENCH)/bandwidth: bench/gpu/bandwidth.c bench/gpu/device.c $(GPU_BENCH_HEADERS)
	@mkdir -p $(@D)
	$(CC) $(GPU_BENCH_FLAGS) -o $@ $(filter %.c,$^) -ldl

GPU_BENCH_TIDY := $(addprefix tidy/,$(filter-out %/copy.c,$(wildcard bench/gpu/*.c)))
$(GPU_BENCH_TIDY): TIDY_FLAGS = $(GPU_BENCH_FLAGS)
lint-tidy: $(GPU_BENCH_TIDY)
