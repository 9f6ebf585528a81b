/* Heavy loops that are not named say why, and a time loop is found though its sweeps are elsewhere. */
#include <stdlib.h>

struct model;
void save(struct model *model), advance(struct model *model), greet(char *name);

void noisy(int n, double a[n][n], double b[n][n])
{
	for (int i = 1; i < n; i++)
		for (int j = 1; j < n; j++)
			b[i][j] = a[i - 1][j] + a[i][j - 1] + rand(); /* { dg-note "with a pragma: .*'rand'" } */
}

void chained(int n, double a[n][n], double b[n][n], double last)
{
	for (int i = 1; i < n; i++) /* { dg-note "would gain nothing: 'last' passes from point" } */
		for (int j = 1; j < n; j++)
			b[i][j] = last = last * a[i - 1][j] + a[i][j - 1];
}

void start(int n, double a[n][n], char **names)
{
	for (int i = 0; i < n; i++)
		for (int j = 0; j < n; j++)
			a[i][j] = rand();
	for (int k = 0; k < n; k++)
		greet(names[k]);
}

void run(struct model *model, double end)
{
	for (double now_time = 0; now_time < end; now_time += 0.5) { /* { dg-note "here .* time loop, if 'advance' .*-routines" } */
		save(model);
		advance(model);
	}
}

/* { dg-final { proposes 1; judge "nothing else is said" [if-match {:2[1-7]:} [compiler-notes]] } } */
