/* MARK is the pragma for a routine, or nothing. */
#include "tray.h"

#ifdef MARKED
#define MARK _Pragma("stencil routine")
#else
#define MARK
#endif

MARK void spread(struct tray *tray, double rate)
{
	int n = tray->n;
	const double *from = tray->dye;
	double *to = tray->spare;

#ifdef WITH_REGION
#pragma stencil
#endif
#pragma omp parallel for
	for (int i = 1; i < n - 1; i++)
		for (int j = 1; j < n - 1; j++) {
			int c = i * n + j;

			to[c] = rate * (from[c - n] + from[c + n] + from[c - 1] + from[c + 1]);
		}
#ifdef WITH_REGION
	flip(tray);
#endif
}

MARK void flip(struct tray *tray)
{
	double *old = tray->dye;

	tray->dye = tray->spare;
	tray->spare = old;
}
