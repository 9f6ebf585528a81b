/* In u[1 - t % 2], a level of so few planes that its start could be a neighbour's offset. */
#include "harness.h"

enum { PLANES = 11, ROWS = 10, COLUMNS = 23 };

static float u[2][PLANES][ROWS][COLUMNS];

int main(int argc, char **argv)
{
	int planes = arg(argc, argv, 1, PLANES), columns = arg(argc, argv, 2, COLUMNS);
	float *cells = (float *)u;

	for (int i = 0; i < 2 * PLANES * ROWS * COLUMNS; i++)
		cells[i] = (float)(i % 17);
#pragma stencil
	for (int t = 0; t < 7; t++)
		for (int i = 1; i < planes - 1; i++)
			for (int j = 0; j < ROWS - 2; j++)
				for (int k = 0; k < columns; k++)
					u[t % 2][i][j][k] = 0.4F * (u[1 - t % 2][i - 1][j][k] +
								    u[1 - t % 2][i + 1][j][k]);
	PRINT_ARRAY(cells, 2 * PLANES * ROWS * COLUMNS);
	return 0;
}

/* { dg-args "11 23" "8 22" } */
/* { dg-final { took-kernel-path } } */
