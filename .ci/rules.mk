# Set-up and linters.

.PHONY: deps deps-lint after-deps product lint lint-format lint-tidy lint-python lint-layers format

JOBS ?= $(shell nproc)
VENV := $(BUILD)/venv

deps:
	@CC='$(CC)' CXX='$(CXX)' .ci/install-deps.sh build

deps-lint: deps
	@.ci/install-deps.sh lint
	@$(MAKE) --no-print-directory $(VENV)/installed

$(VENV)/installed: .ci/requirements.txt
	python3 -m venv $(VENV)
	$(VENV)/bin/pip install --quiet --disable-pip-version-check -r $<
	@touch $@

# Holds a target back until the set-up named on the same command line is done, even under -j.
after-deps: $(filter deps deps-lint,$(MAKECMDGOALS))

# `all`, in a second make: this one may have asked about the compiler before `deps` installed it.
product: after-deps
	@$(MAKE) --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(JOBS)) all

# A folder opts out of formatting with its own .clang-format, and a file with `clang-format off`.
tracked = $(or $(wildcard $(shell git ls-files $(1))),$(error git lists no $(1) files))
FORMATTED = $(call tracked,'*.c' '*.cc' '*.cpp' '*.h')
PYTHON_FILES = $(call tracked,'*.py')

lint: after-deps
	@$(MAKE) --no-print-directory --keep-going lint-format lint-python lint-layers lint-tidy

lint-format:
	@clang-format --dry-run --Werror $(FORMATTED)

lint-python: $(VENV)/installed
	@$(VENV)/bin/ruff check --quiet --no-cache $(PYTHON_FILES)
	@$(VENV)/bin/ruff format --quiet --no-cache --diff $(PYTHON_FILES)
	@$(VENV)/bin/mypy --cache-dir $(BUILD)/mypy $(filter-out testsuite/%,$(PYTHON_FILES))

lint-layers: product
	@.ci/check-layers.sh $(RUNTIME_OBJECTS) >/dev/null

lint-tidy:
	@$(MAKE) --no-print-directory --keep-going --output-sync \
		$(if $(filter -j%,$(MAKEFLAGS)),,-j$(JOBS)) \
		$(addprefix tidy/,$(PLUGIN_SOURCES) $(CORE_SOURCES) $(RUNTIME_SOURCES) $(MPI_SOURCES) \
			$(STANDIN_SOURCES))

# `make tidy/FILE` checks one source. The analyser's own budget, 225000, takes ten times as long.
ANALYSER_NODES = 20000
$(addprefix tidy/,$(CORE_SOURCES)): TIDY_FLAGS = $(CORE_FLAGS)
$(addprefix tidy/,$(RUNTIME_SOURCES)): TIDY_FLAGS = $(RUNTIME_FLAGS)
$(addprefix tidy/,$(MPI_SOURCES)): TIDY_FLAGS = $(RUNTIME_FLAGS) \
	$(patsubst -I%,-isystem %,$(filter -I%,$(shell $(MPICC) -show)))
$(addprefix tidy/,$(PLUGIN_SOURCES)): TIDY_FLAGS = $(PLUGIN_FLAGS)
$(addprefix tidy/,$(STANDIN_SOURCES)): TIDY_FLAGS = $(STANDIN_FLAGS)
tidy/%: %
	@clang-tidy --quiet $< -- $(TIDY_FLAGS) -Wno-unknown-warning-option -fno-caret-diagnostics \
		-Xclang -analyzer-config -Xclang max-nodes=$(ANALYSER_NODES)

format: $(VENV)/installed
	@clang-format -i $(FORMATTED)
	@$(VENV)/bin/ruff format --quiet --no-cache $(PYTHON_FILES)
