/* The plugin's arguments, right and wrong, and -fopt-info. */

void smooth(int n, int steps, double *a, double *b)
{
#pragma stencil
	for (int t = 0; t < steps; t++) {
		for (int i = 1; i < n - 1; i++)
			b[i] = a[i - 1] + a[i + 1];
		for (int i = 1; i < n - 1; i++)
			a[i] = 0.5 * b[i];
	}
}

/* { dg-final { judge "is silent by default" $::built(stderr) } } */
/* { dg-final { scan-compiler-with -fopt-info 0 {:7:\d+: optimized: stencil: nest accepted.*time tiles} } } */
/* { dg-final { scan-compiler-with -fopt-info-loop 0 {:9:\d+: optimized: stencil: nest accepted} } } */
/* { dg-final { set arg -fplugin-arg-stencil } } */
/* { dg-final { scan-compiler-with $arg-report=all 0 {:7:\d+: note: stencil: time-tiled} } } */
/* { dg-final { scan-compiler-with "$arg-strict $arg-target=cpu" 0 {\A\Z} } } */
/* { dg-final { scan-compiler-with $arg-target=cuda 0 {\A\Z} } } */
/* { dg-final { scan-compiler-with $arg-target=csl 0 {warning: this loop runs on the CPU, not the wafer} } } */
/* { dg-final { scan-compiler-with $arg-target=cpy 1 {error: unknown stencil target 'cpy'.*did you mean 'cpu'} } } */
/* { dg-final { scan-compiler-with $arg-distribute=4 1 {error: .*distribute' takes no value} } } */
/* { dg-final { scan-compiler-with $arg-report=r.txt 1 {error: .*report=r.txt' needs a name that ends in .json or .html} } } */
/* { dg-final { scan-compiler-with $arg-strict=1 1 {error: .*strict' takes no value} } } */
/* { dg-final { scan-compiler-with $arg-stirct 1 {error: .*stirct' is unknown; did you mean 'strict'} } } */
/* { dg-final { scan-compiler-with $arg-target 1 {error: .*target' needs a value} } } */
/* { dg-final { scan-compiler-with $arg-dump= 1 {error: .*dump' needs a value} } } */
/* { dg-final { scan-compiler-with $arg-disable 1 {error: .*disable' needs a value} } } */
/* { dg-final { scan-compiler-with $arg-disable=fuse,timetile 1 {error: unknown stencil pass 'timetile'.*did you mean 'time-tile'} } } */
/* { dg-final { scan-compiler-with $arg-disable=fuse, 1 {error: unknown stencil pass ''} } } */
/* { dg-final { scan-compiler-with $arg-dump=$::test(source)/dump 1 {:5:\d+: error: cannot write '.*': Not a directory} } } */
