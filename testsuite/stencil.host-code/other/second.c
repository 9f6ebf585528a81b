#include "shared.h"

void relax_elsewhere(int n, double *line)
{
	relax(n, line);
}
