/* A call that is given a grid, or finds it through a global, sees it up to date. */
#include "two_grids.h"

static const char *saved;

static void show_saved(void)
{
	printf("%.3s\n", saved);
}

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	char *text = allocate(n * n);

	for (int i = 0; i < n * n; i++)
		text[i] = 'a' + i % 26;
	saved = text;
#pragma stencil
	for (int t = 0; t < steps; t++) {
		SWEEP(b, a);
		SWEEP(a, b);
		for (int i = 0; i < n * n; i++)
			text[i] = 'a' + (text[i] + t) % 26;
		if (t % 5 == 1)
			fwrite(a[1], sizeof **a, n, stdout);
		if (t % 5 == 2)
			printf("%.5s\n", text);
		if (t % 5 == 3)
			show_saved();
	}
	free(text);
}
