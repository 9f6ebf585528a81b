.PHONY: demo

demo: after-deps
	@$(MAKE) --no-print-directory --silent product
	@CC='$(CC)' examples/demo.sh '$(BUILD)'
