# The long run of random programs.  FUZZFLAGS passes more options; see fuzz.py --help.
COUNT ?= 2000
SEED ?= 1
PYTHON ?= python3

.PHONY: fuzz
fuzz: all
	$(PYTHON) -B testsuite/fuzz/fuzz.py --build "$(BUILD)" --cc "$(CC)" \
		--count $(COUNT) --seed $(SEED) --keep "$(BUILD)/fuzz" $(FUZZFLAGS)
