/* Prints the card's name, and the bytes a second that a copy within it reads and writes.
   usage: bandwidth BYTES */
#include "device.h"

#include <stdio.h>
#include <stdlib.h>

enum { TRIALS = 21 };

static int compare(const void *a, const void *b)
{
	double left = *(const double *)a, right = *(const double *)b;

	return (left > right) - (left < right);
}

int main(int argc, char **argv)
{
	size_t bytes = argc == 2 ? strtoull(argv[1], NULL, 10) : 0;
	double seconds[TRIALS];

	if (!bytes)
		fail("usage: bandwidth BYTES");
	open_device();

	void *from = allocate(bytes), *to = allocate(bytes);

	for (int trial = 0; trial < TRIALS; trial++) {
		/* The device is still busy with this copy while the timed one is asked for. */
		copy_on_device(from, to, bytes);
		start_timer();
		copy_on_device(to, from, bytes);
		seconds[trial] = timer_seconds();
	}
	qsort(seconds, TRIALS, sizeof *seconds, compare);
	printf("%s\n%.0f\n", device_name(), 2.0 * bytes / seconds[TRIALS / 2]);
}
