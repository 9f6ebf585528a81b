/* Each spelling of min and max runs in parallel, and keeps what it does with NaN and signed zeros.
 */
/* { dg-options "-O0" "-O2" } */
#include "harness.h"

#include <math.h>

enum { N = 67 };

#define SHOW(step)                                             \
	do {                                                   \
		double m = first;                              \
		_Pragma("stencil") for (int i = 0; i < N; i++) \
		{                                              \
			double x = values[i];                  \
			step;                                  \
		}                                              \
		printf(" %g", isnan(m) ? NAN : m);             \
	} while (0)

static void show_all(double first, const double *values)
{
	SHOW(if (x > m) m = x);
	SHOW(if (x >= m) m = x);
	SHOW(if (x < m) m = x);
	SHOW(if (m >= x) m = x);
	SHOW(m = x > m ? x : m);
	SHOW(m = m > x ? m : x);
	SHOW(m = m < x ? m : x);
	SHOW(m = m <= x ? m : x);
	SHOW(if (!(x <= m)) m = x);
	SHOW(if (fabs(x) > m) m = fabs(x));
	/* Which zero these return is open in C, and plain builds differ between -O0 and -O2. */
	first += 0.0;
	SHOW(m = fmax(m, x + 0.0));
	SHOW(m = fmin(x + 0.0, m));
	putchar('\n');
}

int main(void)
{
	static const double palettes[][4] = { { 0.0, -0.0, 0.0, -0.0 }, { 0.0, -0.0, -1, NAN },
					      { 0.0, -0.0, 1, NAN },	{ NAN, NAN, NAN, -0.0 },
					      { 1, 2, -INFINITY, NAN }, { NAN, NAN, NAN, NAN } };
	double values[N];

	for (int round = 0; round < 300; round++) {
		const double *palette = palettes[round % 6];

		for (int i = 0; i < N; i++)
			values[i] = palette[(int)(noise() * (round % 5 || i % 16 == 2 ? 4 : 2))];
		show_all(palette[round / 6 % 4], values);
	}
}

/* { dg-final { scan-notes {reduction on 'm'}; scan-notes-not sequential } } */
/* { dg-final { runs-everywhere "" } } */
