/* Diffusion in 3-D with variable coefficients, whose arrays and bounds are fields of a structure.
 */
/* { dg-options "-O2 -DTILE=0" "-O0 -DTILE=2,3,2,5" "-O3 -march=native -DTILE=3,1,4,17" } */
#include "harness.h"

struct medium {
	struct {
		int x, y, z;
	} size;
	double *heat, *change;
	float *conductivity;
};

#define AT(field, i, j, k) m->field[((i)*m->size.y + (j)) * m->size.z + (k)]
#define FLOW(di, dj, dk)                            \
	(AT(conductivity, i + di, j + dj, k + dk) * \
	 (AT(heat, i + di, j + dj, k + dk) - AT(heat, i, j, k)))

static void diffuse(struct medium *m, int steps)
{
#pragma stencil tile(TILE)
	do {
		for (int i = 1; i < m->size.x - 1; i++)
			for (int j = 1; j < m->size.y - 1; j++)
				for (int k = 1; k < m->size.z - 2; k++)
					AT(change, i, j, k) = FLOW(-1, 0, 0) + FLOW(1, 1, 0) +
							      FLOW(0, -1, 1) + FLOW(0, 0, -1) +
							      FLOW(0, 0, 2);
		for (int i = 1; i < m->size.x - 1; i++)
			for (int j = 1; j < m->size.y - 1; j++)
				for (int k = 1; k < m->size.z - 2; k++)
					AT(heat, i, j, k) += 0.05 * AT(change, i, j, k);
	} while (--steps > 0);
}

int main(int argc, char **argv)
{
	int x = arg(argc, argv, 1, 11), y = arg(argc, argv, 2, 13), z = arg(argc, argv, 3, 23);
	int cells = x * y * z;
	struct medium m = {
		{ x, y, z }, random_doubles(cells), random_doubles(cells), random_floats(cells)
	};

	diffuse(&m, arg(argc, argv, 4, 5));
	PRINT_ARRAY(m.heat, cells);
	PRINT_ARRAY(m.change, cells);
	free(m.heat);
	free(m.change);
	free(m.conductivity);
}

/* { dg-final { scan-notes {stencil: time-tiled, with skew \(2, 2, 3\) a step} } } */
/* { dg-final { scan-notes {fused .* with shift \(1, 1, 1\)} } } */
/* { dg-final { runs-everywhere "3 3 4 2" "3 37 5 3" "37 3 41 4" "29 31 37 9" } } */
