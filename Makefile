CC = gcc
# The C++ compiler of the same GCC: g++-11 for gcc-11, DIR/g++ for DIR/gcc.
CXX = $(shell echo '$(CC)' | sed -E 's,gcc([^/ ]*)( |$$),g++\1\2,; s,(^|[/ ])cc( |$$),\1c++\2,')
# With a cross compiler as CC, the plugin runs here, and only the runtime there.
IS_CROSS := $(filter-out $(shell uname -m)-%,$(shell $(CC) -dumpmachine))
HOST_CC = $(if $(IS_CROSS),gcc,$(CC))
HOST_CXX = $(if $(IS_CROSS),g++,$(CXX))
MPICC = $(if $(IS_CROSS),,mpicc)
BUILD = build
CFLAGS = -O2 -g
CXXFLAGS = -O1 -g
WERROR =

VERSION = 0.1.0
# It does not follow the interface: a stale program must load, to be told to recompile.
SOVERSION = 1
# What generated code and the runtime share. Any edit gives the interface a new number.
INTERFACE := $(sort $(wildcard include/stencil_*.h))
INTERFACE_FLAGS := -DSTENCIL_ABI=$(firstword $(shell cat $(INTERFACE) | cksum))

WARNINGS = -Wall -Wextra $(WERROR)
CORE_SOURCES := $(wildcard ir/*.c pragmas/*.c driver/*.c analysis/*/*.c lower/*/*.c report/*.c \
	report/*/*.c)
CORE_FLAGS = -std=c11 -D_POSIX_C_SOURCE=200809L -I. -Iruntime -Iinclude $(INTERFACE_FLAGS) $(WARNINGS)
# Where GNU libiconv is installed, as beside conda's Open MPI, its header hides the C library's.
CORE_LIBRARIES = -lisl $(filter /%,$(shell $(HOST_CC) -print-file-name=libiconv.so))
MPI_SOURCES := $(wildcard runtime/mpi/*.c)
RUNTIME_SOURCES := $(filter-out $(MPI_SOURCES),$(wildcard runtime/*.c runtime/*/*.c))
# Only static functions pass vectors that are wider than a register, so their ABI does not matter.
RUNTIME_FLAGS = -std=c11 -D_GNU_SOURCE -fopenmp -I. -Iruntime -Iinclude $(INTERFACE_FLAGS) $(WARNINGS) \
	-Wno-psabi
PLUGIN_SOURCES := $(wildcard plugin/*.cc)
PLUGIN_FLAGS = -std=gnu++17 -fno-rtti -fno-exceptions -I. -Iinclude \
	-isystem $(shell $(CC) -print-file-name=plugin)/include $(WARNINGS)

CORE_OBJECTS = $(CORE_SOURCES:%.c=$(BUILD)/%.o)
RUNTIME_OBJECTS = $(RUNTIME_SOURCES:%.c=$(BUILD)/%.o)
MPI_OBJECTS = $(MPI_SOURCES:%.c=$(BUILD)/%.o)
PLUGIN_OBJECTS = $(PLUGIN_SOURCES:%.cc=$(BUILD)/%.o)
# The report asks the planner itself for the shifts that it will find.
PLANNER_OBJECTS = $(BUILD)/host/runtime/schedule/shifts.o
LOADER_OBJECT = $(BUILD)/plugin/loader.o
# On x86, `rep movs` takes longer to start than the C library takes to copy a struct.
SHORT_COPIES := $(if $(filter x86_64-%,$(shell $(CC) -dumpmachine)),-mstringop-strategy=libcall)
# A tiny nest takes 100 ns, and its way through the runtime crosses a dozen files. The objects
# also hold plain code, for the check of the layers and for the model. GCC's vectoriser would pass
# each pair of pointers through memory, and stall on it.
SHORT_PATHS = -flto=auto -ffat-lto-objects --param=max-inline-insns-auto=40 -fno-plt \
	-fno-semantic-interposition -fno-tree-slp-vectorize
OBJECT_FLAGS = -fPIC -fvisibility=hidden -MMD -MP -c

.PHONY: all clean always
all: $(BUILD)/stencil.so $(BUILD)/libstencil.so
all: $(if $(and $(MPICC),$(shell command -v $(MPICC))),$(BUILD)/libstencil_mpi.so)

# The build ID makes the loader change with the body, since ccache looks only at the loader.
$(BUILD)/stencil.so: $(LOADER_OBJECT) $(BUILD)/stencil-body.so
	$(HOST_CXX) -shared -Wl,--build-id=0x$$(sha1sum <$(lastword $^) | cut -c-40) $(LDFLAGS) -o $@ $< -ldl

$(BUILD)/stencil-body.so: $(filter-out $(LOADER_OBJECT),$(PLUGIN_OBJECTS)) $(CORE_OBJECTS) $(PLANNER_OBJECTS)
	$(HOST_CXX) -shared $(LDFLAGS) -o $@ $^ $(CORE_LIBRARIES)

# It changes, and the plugin is rebuilt, when CC names another GCC.
$(BUILD)/gcc-version: always
	@mkdir -p $(@D)
	@$(CC) --version | cmp -s - $@ || $(CC) --version >$@

$(BUILD)/mpi-version: always
	@mkdir -p $(@D)
	@now=$$(command -v $(MPICC); $(MPICC) -show 2>&1); echo "$$now" | cmp -s - $@ || echo "$$now" >$@

# Threads may outlive a library that the program unloads. Lazy binding would need a large stack.
LIBRARY_FLAGS = -shared -Wl,-soname,$(@F),-z,nodelete,-z,now,--version-script,$(filter %.map,$^) $(LDFLAGS)

$(BUILD)/libstencil.so.$(SOVERSION): $(RUNTIME_OBJECTS) runtime/exports.map
	$(CC) $(LIBRARY_FLAGS) $(SHORT_COPIES) $(SHORT_PATHS) $(CFLAGS) -fopenmp -o $@ $(filter-out %.map,$^) -lm

# A serial program does not name MPI's library, so ours must find it.
MPI_PATHS = $(filter-out /usr/lib%,$(patsubst -L%,%,$(filter -L%,$(shell $(MPICC) -show 2>/dev/null))))

$(BUILD)/libstencil_mpi.so.$(SOVERSION): $(MPI_OBJECTS) $(BUILD)/libstencil.so runtime/mpi/exports.map
	$(MPICC) $(LIBRARY_FLAGS) -fopenmp -Wl,-rpath,'$$ORIGIN' $(MPI_PATHS:%=-Wl,-rpath,%) -o $@ $(filter-out %.map,$^)

$(BUILD)/libstencil.so $(BUILD)/libstencil_mpi.so: %: %.$(SOVERSION)
	ln -sf $(<F) $@

$(MPI_OBJECTS): $(BUILD)/%.o: %.c $(BUILD)/mpi-version
	@mkdir -p $(@D)
	$(MPICC) $(RUNTIME_FLAGS) $(CFLAGS) $(OBJECT_FLAGS) -o $@ $<

$(CORE_OBJECTS): $(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(HOST_CC) $(CORE_FLAGS) $(CFLAGS) $(OBJECT_FLAGS) -o $@ $<

$(PLANNER_OBJECTS): $(BUILD)/host/%.o: %.c
	@mkdir -p $(@D)
	$(HOST_CC) $(RUNTIME_FLAGS) $(CFLAGS) $(OBJECT_FLAGS) -o $@ $<

$(RUNTIME_OBJECTS): $(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(RUNTIME_FLAGS) $(SHORT_COPIES) $(SHORT_PATHS) $(CFLAGS) $(OBJECT_FLAGS) -o $@ $<

$(PLUGIN_OBJECTS): $(BUILD)/%.o: %.cc $(BUILD)/gcc-version
	@mkdir -p $(@D)
	$(HOST_CXX) $(PLUGIN_FLAGS) $(CXXFLAGS) $(OBJECT_FLAGS) -o $@ $<

$(CORE_OBJECTS) $(PLANNER_OBJECTS) $(RUNTIME_OBJECTS) $(MPI_OBJECTS): $(INTERFACE)

# A folder's texts.c embeds its .in files.
$(foreach text,$(wildcard report/*.in lower/*/*.in runtime/*/*.in),$(eval $(BUILD)/$(dir $(text))texts.o: $(text)))

clean:
	rm -rf $(BUILD)

-include $(patsubst %.o,%.d,$(CORE_OBJECTS) $(PLANNER_OBJECTS) $(RUNTIME_OBJECTS) $(MPI_OBJECTS) $(PLUGIN_OBJECTS))
include testsuite/standins/rules.mk .ci/rules.mk testsuite/rules.mk testsuite/fuzz/rules.mk testsuite/unit/rules.mk
include bench/rules.mk examples/rules.mk packaging/rules.mk
