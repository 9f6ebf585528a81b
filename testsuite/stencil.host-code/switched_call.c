/* A call of another file refuses no sweep while the switch that guards it is off. */
/* { dg-additional-sources "other/weir.c" } */
#include "harness.h"

struct model {
	int n, has_weirs, lacks_rain;
	double *h, *q;
	unsigned char *weir;
};

double weir_flow(const struct model *model, int cell);

int main(int argc, char **argv)
{
	int n = 40, from_step = arg(argc, argv, 1, 100), rains = arg(argc, argv, 2, 0);
	struct model *m = &(struct model){
		n, 0, !rains, random_doubles(1600), random_doubles(1600), random_bytes(1600)
	};

#pragma stencil
	for (int t = 0; t < 9; t++) {
		m->has_weirs = t >= from_step;
		for (int i = 0; i < n - 1; i++)
			for (int j = 0; j < n; j++) {
				int c = i * n + j;
				double flow = m->h[c + n] - m->h[c];

				if (m->has_weirs && m->weir[c] < 30)
					flow = weir_flow(m, c);
				m->q[c] = m->lacks_rain ? flow : flow + rand() % 3;
			}
		for (int i = 1; i < n - 1; i++)
			for (int j = 0; j < n; j++)
				m->h[i * n + j] += 0.1 * (m->q[i * n + j] - m->q[(i - 1) * n + j]);
	}
	PRINT_ARRAY(m->h, 1600);
	PRINT_ARRAY(m->q, 1600);
	return 0;
}

/* { dg-args "" } */
/* { dg-final { took-kernel-path; scan-notes {whenever this call of '\w+' is switched on} } } */
/* { dg-final { with-runs {0 4 "100 1"} {{}} {fell-back "may be called in a sweep"} } } */
