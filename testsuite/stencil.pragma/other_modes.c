/* The plugin is harmless where no C is compiled to code. */

void scale(int n, double *a)
{
#pragma stencil tile(4)
	for (int i = 0; i < n; i++)
		a[i] *= 2;
}

/* { dg-final { scan-compiler-with -fsyntax-only 0 {\A\Z} } } */
/* { dg-final { foreach mode {-E {-E -fdirectives-only} {-E -xc++}} { scan-compiler-with $mode 0 {\A\Z}; judge "$mode keeps the pragma" [unless-match {^#pragma stencil tile\(4\)} [read-file $::built(folder)/again.s]] } } } */
