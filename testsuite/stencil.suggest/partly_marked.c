/* A hint must not put a region inside another, around one, or into the helper of one. */
static void sweep(int n, double *to, const double *from)
{
	for (int i = 1; i < n - 1; i++)
		to[i] = from[i - 1] + from[i + 1];
}

void marked(int n, int steps, double *a, double *b)
{
#pragma stencil
	for (int t = 0; t < steps; t++)
		sweep(n, b, a);
}

void caller(int n, double *a, double *b)
{
	for (int round = 0; round < 9; round++) {
		marked(n, 4, a, b);
		for (int i = 1; i < n; i++) /* { dg-note "here would accept this nest" } */
			a[i] = b[i] - b[i - 1];
	}
}

/* { dg-final { proposes 1 } } */
