.PHONY: demo

demo: product
	@CC='$(CC)' examples/demo.sh '$(BUILD)'
