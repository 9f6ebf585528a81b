/* The first assignment to a vector of vectors finds it empty, or with empty rows. */
#include "harness.h"

#include <vector>

using row = std::vector<double>;
using plane = std::vector<row>;

int main()
{
	std::vector<plane> u(9, plane(7, row(4, 1.5))), none, no_rows(9), short_rows(9, plane(7));
	plane flat(6, row(5, 2.5)), copy;

#pragma stencil
	for (int t = 0; t < 3; t++) {
		none = u;
		no_rows = u;
		short_rows = u;
		copy = flat;
		u[t][1][2] += t + 1;
	}
	printf("%a %a %a %a\n", none[1][1][2], no_rows[0][1][2], short_rows[2][1][2], copy[5][4]);
	return 0;
}

/* { dg-final { ran-generated-code; fell-back "may wrap" } } */
