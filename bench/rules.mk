# make bench [CASES="jacobi2d heat3d"] [ROUNDS=5]; bench-passes takes the same.

.PHONY: bench bench-passes

bench bench-passes: product
	@python3 bench/bench.py --cc '$(CC)' --build '$(BUILD)' $(if $(ROUNDS),--rounds $(ROUNDS)) \
		$(if $(filter bench-passes,$@),--passes) $(CASES)
