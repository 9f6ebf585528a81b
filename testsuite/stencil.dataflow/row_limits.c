/* Each row has its own limits, from a table or a formula. Some rows are empty. */
#include "flat_grids.h"

#include <math.h>

void run(int n, int steps, double *u, double *v)
{
	int *first = random_ints(n), *end = random_ints(n);

	for (int i = 0; i < n; i++) {
		first[i] = i % 7 ? 1 + abs(first[i]) % 3 : 0;
		end[i] = i % 7 ? n - 1 - abs(end[i]) % 3 : 0;
	}
	STEPS(for (int i = 1; i < n - 1; i++) for (int j = first[i]; j < end[i]; j++) v[i * n + j] =
		      MEAN(u, i * n + j))
	STEPS(for (int i = 1; i < n - 1; i++) {
		int half = (int)sqrt((i - 1.0) * (n - 2 - i));

		for (int j = n / 2 - half; j < n / 2 + half; j++)
			v[i * n + j] = MEAN(u, i * n + j);
	})
	/* Two cells at a time, as a loop that was unrolled by hand takes them. */
	STEPS(for (int i = 1; i < n - 1; i++) for (int j = 2; j < n / 2 * 2 - 2; j += 2) {
		v[i * n + j] = 0.5 * (u[i * n + j - 2] + u[i * n + j - n]);
		v[i * n + j + 1] = 0.5 * (u[i * n + j + 3] + u[i * n + j + n]);
	})
	free(first);
	free(end);
}
