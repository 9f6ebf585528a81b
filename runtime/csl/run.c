/* Runs a batch on the wafer. */
#include "../device.h"

static const char *open_csl(void)
{
	return "the csl target is not implemented yet";
}

const struct device csl_device = { .open = open_csl };
