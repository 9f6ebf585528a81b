/* A signed counter may wrap if it is stepped in unsigned arithmetic. */
#include <limits.h>

#include "harness.h"

int main(int argc, char **argv)
{
	int *a = random_ints(40), first = INT_MAX - arg(argc, argv, 1, 20);

#pragma stencil
	for (int i = first; (unsigned)i < INT_MAX + 9U; i = (int)((unsigned)i + 1))
		a[(unsigned)i - (unsigned)first] = i < 0;
	PRINT_ARRAY(a, 40);
}

/* { dg-final { fell-back "may wrap" } } */
