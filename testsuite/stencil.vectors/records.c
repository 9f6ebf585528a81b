/* Records of each size from 4 to 12 are updated in place, as an absorbing wall's history is. */
#include "harness.h"

#define AGE(size)                                                                \
	{                                                                        \
		double *past = random_doubles((size)*n);                         \
		_Pragma("stencil") for (int j = 0; j < n; j++)                   \
		{                                                                \
			for (int m = (size)-1; m > 0; m--)                       \
				past[(size)*j + m] = past[(size)*j + m - 1] + m; \
			past[(size)*j] = edge[j];                                \
		}                                                                \
		PRINT_ARRAY(past, (size)*n);                                     \
		free(past);                                                      \
	}

int main(int argc, char **argv)
{
	int n = arg(argc, argv, 1, 100);
	double *edge = random_doubles(n);

	AGE(4) AGE(6) AGE(7) AGE(8) AGE(10) AGE(12) free(edge);
	return 0;
}
