# libnvrtc links to libcuda, which keeps the settings and the counts of both.

STANDIN_CUDA = testsuite/standins/cuda
STANDIN_LIB = $(BUILD)/standins/lib
LIBCUDA_SOURCES := $(wildcard $(STANDIN_CUDA)/*.c $(STANDIN_CUDA)/driver/*.c)
LIBNVRTC_SOURCES := $(wildcard $(STANDIN_CUDA)/nvrtc/*.c)
# Not under $(BUILD)/testsuite, which each run of the tests empties.
LIBCUDA_OBJECTS = $(LIBCUDA_SOURCES:testsuite/%.c=$(BUILD)/%.o)
LIBNVRTC_OBJECTS = $(LIBNVRTC_SOURCES:testsuite/%.c=$(BUILD)/%.o)

STANDINS += $(addprefix $(STANDIN_LIB)/,libcuda.so.1 libnvrtc.so.13 libnvrtc.so) $(BUILD)/standins/driver/libcuda.so.1
STANDIN_SOURCES += $(LIBCUDA_SOURCES) $(LIBNVRTC_SOURCES)

$(STANDIN_LIB)/libcuda.so.1: $(LIBCUDA_OBJECTS)
	@mkdir -p $(@D)
	$(CC) -shared -pthread -Wl,-soname,$(@F),-z,nodelete -o $@ $^ -ldl -lm

# The driver alone, beside which a program finds the real NVRTC.
$(BUILD)/standins/driver/libcuda.so.1: $(STANDIN_LIB)/libcuda.so.1
	@mkdir -p $(@D)
	ln -sf ../lib/$(@F) $@

$(STANDIN_LIB)/libnvrtc.so.13: $(LIBNVRTC_OBJECTS) $(STANDIN_LIB)/libcuda.so.1
	$(CC) -shared -Wl,-soname,$(@F),-rpath,'$$ORIGIN' -o $@ $^

$(STANDIN_LIB)/libnvrtc.so: $(STANDIN_LIB)/libnvrtc.so.13
	ln -sf $(<F) $@

$(LIBCUDA_OBJECTS) $(LIBNVRTC_OBJECTS): $(BUILD)/%.o: testsuite/%.c
	@mkdir -p $(@D)
	$(CC) $(STANDIN_FLAGS) $(CFLAGS) $(FILE_FLAGS) $(OBJECT_FLAGS) -o $@ $<

# A switch of fibers clobbers registers that the code of the switch does not name.
$(BUILD)/standins/cuda/driver/fiber.o: FILE_FLAGS = -fno-ipa-ra
$(BUILD)/standins/cuda/nvrtc/compile.o: FILE_FLAGS = -DHOST_COMPILER='$(CXX:%="%",)'
$(BUILD)/standins/cuda/nvrtc/translate.o: $(STANDIN_CUDA)/nvrtc/prelude.h $(STANDIN_CUDA)/link.h

-include $(patsubst %.o,%.d,$(LIBCUDA_OBJECTS) $(LIBNVRTC_OBJECTS))
