/* Each marked line draws the refusal that it names. With the fix followed, generated code runs. */
/* clang-format off */
/* { dg-options "-O1 -fopenmp -DFIXED -fplugin-arg-stencil-strict=all" } */
/* { dg-final { took-kernel-path; draws-marked-refusals } } */
#include <assert.h>
#include <math.h>

#include "two_grids.h"

#define ROW for (int i = 1; i < n - 1; i++)

#ifdef FIXED
#define FIX(broken, fixed) fixed
static double outside(double x) { return x + 1; }
static double power(double x, int k) { double y = 1; while (k--) y *= x; return y; }
static double first(double x) { return x; }
static double replaceable(double x) { return 2 * x; }
static double apart(double x) { return 3 * x; }
#else
#define FIX(broken, fixed) broken
double outside(double x);
void start_timer(const char *name), save(int n, double *u), relax(int n, double *u, const double *v);
static double power(double x, int k) { return k ? x * power(x, k - 1) : 1; } /* RECURSIVE */
static double first(double x, ...) { return x; }
__attribute__((weak)) double replaceable(double x) { return 2 * x; }
__attribute__((noipa)) static double apart(double x) { return 3 * x; }
#endif

static struct { double (*shape)(float); } model;
static volatile double gain = 0.5;
static double largest;
static void add_up(double *x) { largest += *x; }

static void scale(int n, double *line)
{
#ifndef FIXED
#pragma stencil
#endif
	ROW line[i] *= 0.5;
}

static void calls(int n, double *u, double *v, double *noise)
{
#pragma stencil
	ROW v[i] = outside(u[i]); /* CALL 'outside' */
#pragma stencil
	ROW v[i] += FIX(model.shape, outside)(u[i]); /* POINTER_CALL 'model.shape' */
	ROW noise[i] = rand();
#pragma stencil
	ROW v[i] += FIX(rand(), noise[i]); /* RANDOM 'rand' */
#pragma stencil
	ROW v[i] += FIX(modf(u[i], noise), u[i] - trunc(u[i])); /* SYSTEM_CALL 'modf' */
#pragma stencil
	ROW v[i] += power(u[i], FIX(n, 3));
#pragma stencil
	ROW v[i] += first(u[i]); /* VARIADIC 'first' */
#pragma stencil
	ROW v[i] += replaceable(u[i]); /* WEAK 'replaceable' */
#pragma stencil
	ROW v[i] += apart(u[i]); /* ATTRIBUTE 'apart' */
#pragma stencil
#pragma omp parallel for
	for (int k = 0; k < 8; k++)
		scale(n, v + k * n); /* HELPER 'scale' */
#ifndef FIXED
#pragma stencil
	for (int t = 0; t < n; t++) {
		start_timer("step");
		save(n, u);
		relax(n, v, u); /* { work is done by 'relax' } */
	}
#endif
}

static void statements(int n, double *u, double *v, double **rows)
{
	double copy = gain, most = 0, last = 0; long double wide = 0;
	FIX(_Atomic, ) int count = 0;
	FIX(, __attribute__((cleanup(add_up))) double x = 0;)

#pragma stencil
	ROW { FIX(__attribute__((cleanup(add_up))) double, ) x = u[i]; v[i] += x; } /* CLEANUP */
#pragma stencil
	ROW v[i] += FIX(gain, copy); /* VOLATILE 'gain' */
#pragma stencil
	ROW { v[i] += u[i]; count++; } /* ATOMIC */
#pragma stencil
	ROW v[i] += FIX(__real__((u[i] + 1i) / (u[i - 1] + 1i)), (u[i] * u[i - 1] + 1) / (u[i - 1] * u[i - 1] + 1)); /* OPERATION a division by a complex number, */
#pragma stencil
	ROW { v[i] += u[i]; FIX(rows[i] = v + i, ); } /* POINTER_STORE */
	ROW rows[i] = v + i;
#pragma stencil
	ROW { v[i] += u[i]; if (u[i] > 9) FIX(break, count = -1); u[i] = 0.5; } /* EARLY_EXIT */
#pragma stencil
	{
		ROW { v[i] = 0.5 * v[i - 1] + u[i]; FIX(assert(v[i] > -1e99), ); } /* CHECK 'v' */
	}
	ROW assert(v[i] > -1e99);
#pragma stencil
	for (int i = 1; i < FIX(n + v[i - 1] * 0, n); i++) /* TRIP_COUNT */
		v[i] += 1;
#pragma stencil
	ROW { last = 0.5 * last + u[i]; FIX(, v[i] += 1); } /* ORDER 'last' */
#ifdef FIXED
#pragma stencil reassociate
#else
#pragma stencil
#endif
	ROW wide += (int)(8 * u[i]); /* SUM 'wide' */
#pragma stencil
#pragma omp parallel for
	ROW {
		v[i] += 1;
#pragma omp critical /* CRITICAL 'largest' */
		if (u[i] > FIX(largest, most))
			FIX(largest, most) = u[i];
	}
	printf("%a %a %La %d\n", most, last, wide, count);
	if (n < 0)
		goto inside;
	FIX(, inside:;)
#pragma stencil
	for (count = 0; count < n; count++) {
		FIX(inside:, ) v[count] += 1; /* JUMP_IN */
	}
}

static struct { int steps; double *cells; } grid;

static void addresses(int n, double *u, double *v, double *w)
{
	double sum = 0;
	int k = 0;

#pragma stencil
#pragma omp parallel for
	for (int i = 0; i < 6; i++)
		for (int j = 0; j < FIX(i * i, n); j++) /* BOUND */
			if (j < i * i)
				v[i] += u[j];
#pragma stencil
	ROW FIX(*(double *)((uintptr_t)&v[i] & ~(uintptr_t)7), v[i]) = u[i]; /* BASE */
	grid.cells = v;
#pragma stencil
	ROW FIX(grid.cells[(int)(grid.cells[i] * 0)], w[i]) = grid.cells[i]; /* SCATTER 'grid.cells' */
#pragma stencil
	ROW { int at = (int)(FIX(w, u)[i - 1] * 0); w[i] = u[at]; } /* GATHER 'u' */
#pragma stencil
#ifdef FIXED
#pragma omp parallel for
#else
#pragma omp parallel for ordered
#endif
	ROW {
#ifndef FIXED
#pragma omp ordered /* OPENMP 'ordered' */
#endif
		v[i] += u[i];
	}
#pragma stencil
#ifdef FIXED
#pragma omp parallel for reduction(max : sum)
#else
#pragma omp parallel for /* SERIAL */
#endif
	ROW { v[i] += 1; sum = FIX(0.5 * sum + u[i], u[i] > sum ? u[i] : sum); }
	printf("%a\n", sum);
#pragma stencil
#pragma omp parallel for firstprivate(k) /* THREAD_VALUE 'k' */
	ROW v[i] += FIX(k++, k + i - 1);
#ifndef FIXED
#pragma stencil /* NO_SWEEP */
#endif
	for (int t = 0; t < n; t++)
		k += t;
}

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	double *rows[n];

	calls(n, a[0], b[0], a[1]);
	statements(n, a[2], b[9], rows);
	addresses(n, a[3], b[10], a[4]);
}
