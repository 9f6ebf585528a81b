/* A routine whose only sweep is refused has a note, though nobody asked for it by name. */
/* { dg-do compile } */
/* { dg-options "-O2 -fplugin-arg-stencil-routines" } */
double source(int i, int j);

void feed(int n, double (*u)[n])
{
	for (int i = 0; i < n; i++)
		for (int j = 0; j < n; j++)
			u[i][j] += source(i, j);
}

/* { dg-final { scan-notes {:10:.*left as written: it calls 'source'} } } */
