/* A callee that is no routine waits for the queue, and the report names it. */
/* { dg-additional-sources "other/advance.c other/tray.c" } */
#include "harness.h"
#include "other/tray.h"

int main(int argc, char **argv)
{
	int n = arg(argc, argv, 1, 67), steps = arg(argc, argv, 2, 12);
	struct tray tray = { n, 0, random_doubles(n * n), random_doubles(n * n) };

#pragma stencil
	for (int t = 0; t < steps; t++)
		advance(&tray); /* { dg-note "put '#pragma stencil routine' before its definition" } */
	PRINT_ARRAY(tray.dye, n * n);
	return 0;
}

/* { dg-final { fell-back {'advance' is not a routine} } } */
