/* Fields stay on the device from one routine to the next. */
/* { dg-additional-sources "../stencil.routines/other/advance.c ../stencil.routines/other/tray.c" } */
/* { dg-additional-options "-fplugin-arg-stencil-routines -fplugin-arg-stencil-target=cuda" } */
#include "harness.h"
#include "../stencil.routines/other/tray.h"

int main(void)
{
	int n = 40;
	struct tray tray = { n, 0, random_doubles(n * n), random_doubles(n * n) };

#pragma stencil
	for (int t = 0; t < 12; t++) {
		advance(&tray);
		if (t % 3 == 2)
			for (int i = 1; i < n - 1; i++)
				for (int j = 1; j < n - 1; j++)
					tray.dye[i * n + j] *= 1.5;
	}
	PRINT_ARRAY(tray.dye, n * n);
	return 0;
}

/* One grid goes in but for its corners, and the other's border. */
/* { dg-final { ran-on-cuda; streamed-deep; copied-bytes {8 * (40 * 40 - 4 + 4 * 38)} {8 * 2 * 38 * 38} } } */
