# make check [TESTS="traps examples=jacobi2d.c wide_halo.c"]

.PHONY: check

check: product
	@CC='$(CC)' BUILD='$(BUILD)' JOBS='$(JOBS)' TESTS='$(TESTS)' testsuite/run.sh
