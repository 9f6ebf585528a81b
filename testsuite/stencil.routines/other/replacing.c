#include "two_grids.h"

#ifdef REPLACE_WEIGHT
double weight(double x)
{
	return 0.3 * x;
}
#endif

#ifdef REPLACE_SWEEP
void copy_back(int n, double (*to)[n], double (*from)[n])
{
	to[n / 2][n / 2] = from[n / 3][n / 3];
}
#endif
