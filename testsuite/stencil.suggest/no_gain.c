/* Loops that would be accepted and gain nothing, and one that would be refused. */
/* { dg-note "no loop in .*no_gain.c.* would gain" 0 } */
double weight(int i);

void set_up(int n, double a[n][n], double b[n][n], double *c, double small[4][4])
{
	for (int i = 0; i < n; i++)
		for (int j = 0; j < n; j++)
			a[i][j] = i + 0.5 * j;
	for (int i = 0; i < n; i++)
		for (int j = 0; j < n; j++)
			b[i][j] = a[i][j];
	for (int j = 0; j < n; j++)
		a[0][j] = a[1][j];
	for (int i = 1; i < n; i++)
		c[i] = c[i - 1] + 0.1;
	for (int i = 1; i < 4; i++)
		for (int j = 0; j < 4; j++)
			small[i][j] = a[i - 1][j] + a[i][j];
}

void refused(int n, const double *a, double *b)
{
	for (int i = 1; i < n; i++)
		b[i] = weight(i) * a[i - 1];
}

/* { dg-final { proposes 0 } } */
/* { dg-final { scan-compiler-with -fplugin-arg-stencil-report 0 {:25:\d+: note: stencil: with a pragma: .* it calls 'weight'} } } */
/* { dg-final { scan-compiler-with -fplugin-arg-stencil-suggest=all 1 {error: .* takes no value} } } */
