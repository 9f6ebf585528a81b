# Test doubles for the devices. Each folder adds its products to STANDINS, and its C sources,
# which clang-tidy checks, to STANDIN_SOURCES.

STANDIN_FLAGS = -std=c11 -D_GNU_SOURCE $(WARNINGS)

include $(wildcard testsuite/standins/*/rules.mk)

.PHONY: standins
standins: $(STANDINS)
