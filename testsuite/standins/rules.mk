# make standins: test doubles for the devices. Each folder adds what it builds to STANDINS.

.PHONY: standins
include $(wildcard testsuite/standins/*/rules.mk)

standins: $(STANDINS)
