/* A region that several files compile, and that each may inline more than once. */
static inline void relax(int n, double *line)
{
#pragma stencil
	for (int i = 0; i < n; i++)
		line[i] = 0.5 * line[i] + 1;
}
