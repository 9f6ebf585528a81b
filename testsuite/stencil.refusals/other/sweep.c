void sweep(int n, double *to, const double *from)
{
	for (int i = 1; i < n - 1; i++)
		to[i] = from[i - 1] + from[i + 1];
}
