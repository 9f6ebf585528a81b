/* Fields stay on the ranks from one routine to the next. */
/* { dg-additional-sources "../stencil.routines/other/advance.c ../stencil.routines/other/tray.c" } */
/* { dg-additional-options -fplugin-arg-stencil-routines } */
#include "harness.h"
#include "../stencil.routines/other/tray.h"

int main(void)
{
	int n = 40;
	struct tray tray = { n, 0, random_doubles(n * n), random_doubles(n * n) };

#pragma stencil distribute(2)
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

/* { dg-env RANKS=2 } */
/* { dg-final { used-all-ranks } } */
