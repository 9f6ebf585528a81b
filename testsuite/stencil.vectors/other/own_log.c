/* A logarithm that rounds otherwise than the C library's. */
#include <math.h>

#ifdef OWN_LOG
double log(double x)
{
	return log2(x) * M_LN2;
}
#endif
