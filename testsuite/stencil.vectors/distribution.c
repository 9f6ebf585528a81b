/* GCC 12 must not distribute the loops of this kernel: it would load `early` before its store. */
#include "harness.h"

struct cell {
	double unused[4], flag, fixed, gap, early, late;
};

int main(int argc, char **argv)
{
	int h = arg(argc, argv, 1, 11), w = arg(argc, argv, 2, 44);
	double gap = 0.3 + argc;
	struct cell *b = random_doubles(h * w * 9);
	struct {
		_Bool m[9];
	} *a = calloc(h * w, 9), *e = calloc(h * w, 9);
	signed char *c = allocate(h * w * 10);

	for (int i = 0; i < h * w * 9; i++) {
		e[i / 9].m[i % 9] = noise() < 0.5;
		c[i] = c[i + h * w] = (signed char)(100 * noise());
	}
#pragma stencil
	for (int i = 2; i < h - 2; i++)
		for (int j = 2; j < w - 2; j++) {
			int at = i * w + j;

			a[at].m[0] =
				(int)((a[at - 1].m[0] / 2 +
				       (e[at].m[0] - b[at + w - 2].fixed - (j & 63)) * 0.125f) *
				      0.125f) &
				1;
			if (j > 3)
				continue;
			b[at].flag = (_Bool)((int)b[at - 1].flag * 5 + e[at - w].m[7]);
			b[at].early =
				(int)((unsigned)(c[(at - 1) * 10 + 5] + c[(at + w - 2) * 10 + 6]) /
					      5u &
				      127) %
				101;
			b[at].late = __imag__(__builtin_complex(b[at - 1].early,
								(double)e[at + 2].m[2]) *
					      __builtin_complex(0.3, -gap)) -
				     b[at - 1].early - e[at - w - 2].m[8] * c[(at - 1) * 10 + 3];
		}
	PRINT_ARRAY(a, h * w);
	PRINT_ARRAY(b, h * w);
}
