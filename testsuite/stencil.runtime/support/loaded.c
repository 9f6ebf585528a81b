void relax(int n, double *line)
{
#pragma stencil
	for (int i = 0; i < n; i++)
		line[i] = 0.5 * line[i] + 1;
}
