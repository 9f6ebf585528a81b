# cslc checks a program and saves its text. Under cs_python, a library compiles it again and runs it.

STANDIN_CSL = testsuite/standins/csl
STANDIN_CSL_HOME = $(BUILD)/standins/csl
CSL_SHARED_SOURCES := $(filter-out %/cslc.c,$(wildcard $(STANDIN_CSL)/*.c)) \
	$(wildcard $(STANDIN_CSL)/syntax/*.c $(STANDIN_CSL)/compile/*.c)
CSL_RUN_SOURCES := $(wildcard $(STANDIN_CSL)/run/*.c)
STANDIN_CSL_SOURCES = $(STANDIN_CSL)/cslc.c $(CSL_SHARED_SOURCES) $(CSL_RUN_SOURCES)
STANDIN_CSL_OBJECTS = $(STANDIN_CSL_SOURCES:%.c=$(BUILD)/%.o)
STANDIN_CSL_PYTHON = $(addprefix $(STANDIN_CSL_HOME)/cerebras/, \
	sdk/sdk_utils.py sdk/client.py sdk/runtime/sdkruntimepybind.py appliance/pb/sdk/sdk_common_pb2.py)

STANDINS += $(BUILD)/standins/bin/cslc $(BUILD)/standins/bin/cs_python
STANDIN_SOURCES += $(STANDIN_CSL_SOURCES)

$(BUILD)/standins/bin/cslc: $(patsubst %.c,$(BUILD)/%.o,$(STANDIN_CSL)/cslc.c $(CSL_SHARED_SOURCES))
	@mkdir -p $(@D)
	$(CC) $(LDFLAGS) -o $@ $^ -lm

$(BUILD)/standins/bin/cs_python: $(STANDIN_CSL)/cs_python.in $(STANDIN_CSL_PYTHON) \
		$(STANDIN_CSL_HOME)/libwafer.so
	@mkdir -p $(@D)
	sed 's|@home@|$(abspath $(STANDIN_CSL_HOME))|' $< >$@
	chmod +x $@

$(STANDIN_CSL_HOME)/libwafer.so: $(patsubst %.c,$(BUILD)/%.o,$(CSL_SHARED_SOURCES) $(CSL_RUN_SOURCES))
	@mkdir -p $(@D)
	$(CC) -shared $(LDFLAGS) -o $@ $^ -lm

$(STANDIN_CSL_PYTHON): $(STANDIN_CSL_HOME)/%: $(STANDIN_CSL)/python/%
	@mkdir -p $(@D)
	cp $< $@

$(STANDIN_CSL_OBJECTS): $(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(STANDIN_FLAGS) $(CFLAGS) -ffp-contract=off $(OBJECT_FLAGS) -o $@ $<

-include $(STANDIN_CSL_OBJECTS:.o=.d)
