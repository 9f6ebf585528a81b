# make bench [CASES="jacobi2d heat3d"] [ROUNDS=5]

.PHONY: bench

bench: product
	@python3 bench/bench.py --cc '$(CC)' --build '$(BUILD)' $(if $(ROUNDS),--rounds $(ROUNDS)) $(CASES)
