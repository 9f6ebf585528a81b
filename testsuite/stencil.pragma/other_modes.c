/* The plugin is harmless where no C is compiled to code, and says that it does not read C++. */

void scale(int n, double *a)
{
#pragma stencil tile(4)
	for (int i = 0; i < n; i++)
		a[i] *= 2;
}

/* { dg-final { scan-compiler-with -fsyntax-only 0 {\A\Z} } } */
/* { dg-final { scan-compiler-with -xc++ 0 {:5:\d+: warning: .* is not implemented for C\+\+ yet} } } */
/* { dg-final { scan-compiler-with {-xc++ -fplugin-arg-stencil-strict} 1 {:5:\d+: error: .* is not implemented for C\+\+ yet} } } */
/* { dg-final { foreach mode {-E {-E -fdirectives-only}} { scan-compiler-with $mode 0 {\A\Z}; judge "$mode keeps the pragma" [unless-match {^#pragma stencil tile\(4\)} [read-file $::built(folder)/again.s]] } } } */
