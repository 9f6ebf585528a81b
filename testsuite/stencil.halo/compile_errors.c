/* A region whose exchanges cannot be derived does not compile. */
/* { dg-do compile } */

double elsewhere(double);
int next_size(void);

void f(int cart, int n, double *u, double *v, double *unused)
{
#pragma stencil halo(u, v) comm(cart)
	for (int i = 1; i <= n; i++)
		v[i] = elsewhere(u[i - 1]);
/* { dg-error "left as written.*'elsewhere'" .-1 } */
#pragma stencil halo(u, unused) comm(cart)
	/* { dg-error "no loop of the region uses an array called 'unused'" .-1:25 } */
	for (int i = 1; i <= n; i++)
		v[i] = u[i - 1];
#pragma stencil halo(u, v) comm(cart)
	{
		int size = next_size();

		for (int i = 1; i <= size; i++)
			v[i] = u[i - 1];
		/* { dg-error "cannot tell which cells of 'v' a rank owns" .-1 } */
	}
}
