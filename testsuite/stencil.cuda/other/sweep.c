void sweep_elsewhere(int n, double (*to)[n], double (*from)[n])
{
#pragma stencil target(cuda)
	for (int i = 1; i < n - 1; i++)
		for (int j = 1; j < n - 1; j++)
			to[i][j] = 0.5 * (from[i - 1][j] + from[i][j + 1]);
}
