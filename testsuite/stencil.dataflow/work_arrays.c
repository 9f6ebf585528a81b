/* A routine's nests would merge for one call, but many calls share tiles instead. */
#include "two_grids.h"

static void carry(int n, double (*salt)[n], double (*flux)[n])
{
#pragma stencil
	{
		for (int i = 0; i < n; i++)
			for (int j = 1; j < n; j++)
				flux[i][j] = (salt[i][j - 1] + salt[i][j]) / 4;
		for (int i = 0; i < n; i++)
			for (int j = 1; j < n - 1; j++)
				salt[i][j] += flux[i][j] - flux[i][j + 1];
	}
}

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil
	for (int t = 0; t < steps; t++)
		carry(n, a, b);
}
