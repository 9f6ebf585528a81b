/* A library whose helpers the program may replace. */
double weight(double x)
{
	return 0.25 * x;
}

void copy_back(int n, double (*to)[n], double (*from)[n])
{
	for (int i = 1; i < n - 1; i++)
		for (int j = 1; j < n - 1; j++)
			to[i][j] = from[i][j];
}

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil
	for (int t = 0; t < steps; t++) {
		for (int i = 1; i < n - 1; i++)
			for (int j = 1; j < n - 1; j++)
				b[i][j] = weight(a[i - 1][j] + a[i + 1][j] + a[i][j - 1]);
		copy_back(n, a, b);
	}
}
