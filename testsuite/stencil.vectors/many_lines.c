/* Cross derivatives read more lines than there are registers, so their addresses go to a table. The
   body is long, and partly under a condition, so its scalar copy computes as it loads.  */
/* { dg-args "9" "13" "37" } */
#include "harness.h"

enum { R = 4 };

static const float w[R + 1] = { 1, -.25f, .111f, -.0625f, .04f };

static void step(int n, float (*p)[n][n], float (*q)[n][n])
{
#pragma stencil
	for (int i = R; i < n - R; i++)
		for (int j = R; j < n - R; j++)
			for (int k = R; k < n - R; k++) {
				float ij = 0, jk = 0;

				for (int r = 1; r <= R; r++)
					for (int s = 1; s <= R; s++)
						ij += w[r] * w[s] *
						      (p[i + r][j + s][k] - p[i + r][j - s][k] -
						       p[i - r][j + s][k] + p[i - r][j - s][k]);
				if (ij > 0)
					for (int r = 1; r <= R; r++)
						for (int s = 1; s <= R; s++)
							jk += w[r] * (p[i][j + r][k + s] -
								      p[i][j - r][k - s]);
				q[i][j][k] += ij + jk;
			}
}

int main(int argc, char **argv)
{
	int n = arg(argc, argv, 1, 37);
	size_t cells = (size_t)n * n * n;
	float *p = random_floats(cells), *q = random_floats(cells);

	step(n, (void *)p, (void *)q);
	PRINT_ARRAY(q, cells);
	free(p);
	free(q);
}

/* { dg-final { runs-everywhere 37; scan-dump kernels {\mlines_\d+} } } */
