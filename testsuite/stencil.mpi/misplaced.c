/* Grids and groups that cannot be honoured say so. */
/* { dg-do compile } */

void f(int n, double (*a)[n], double *sum)
{
#pragma stencil local
	/* { dg-error "'local' belongs on a block inside a region with 'distribute'" .-1 } */
	for (int i = 0; i < n; i++)
		sum[i] = 0;
#pragma stencil distribute(2, 2)
	/* { dg-error "has 2 counts, but the deepest nest under it has only 1 loop" .-1 } */
	for (int i = 0; i < n; i++)
		sum[i] = 0;
#pragma stencil distribute
	{
#pragma stencil distribute(2, 2)
		for (int i = 0; i < n; i++)
			/* { dg-warning "loop over 'j' is not split.*'reassociate' allows it" .-1 } */
			for (int j = 0; j < n; j++)
				sum[i] += a[i][j];
	}
#pragma stencil distribute reassociate local
	{
#pragma stencil distribute(2, 2)
		for (int i = 0; i < n; i++)
			for (int j = 0; j < n; j++)
				sum[i] += a[i][j];
#pragma stencil distribute(2)
		for (int i = 0; i < n; i++)
			/* { dg-error "'sum' would have to move.*partial sums meet only after" .-1 } */
			sum[i] /= n;
	}
}
