/* Routines that cannot know how their arrays lie in their callers' grids. */
#include "parts.h"

#define EACH(i, j, first, end)                \
	for (int i = (first); i < (end); i++) \
		for (int j = (first); j < (end); j++)

void add_blur(int n, double *out, const double *add, const double *field)
{
	EACH(i, j, 1, n - 1)
	out[i * n + j] = add[i * n + j] / 2 + (field[(i - 1) * n + j] - field[i * n + j + 1]) / 3;
}

void add_to_rows(int n, double **out, double **add, double **field)
{
	EACH(i, j, 1, n - 1) out[i][j] = add[i][j] / 2 + (field[i + 1][j] - field[i][j - 1]) / 3;
}

void blend(int cells, double *to, const double *from)
{
	for (int c = 0; c < cells; c++)
		to[c] = (to[c] + from[c]) / 2;
}

void push_window(int rows, int columns, int stride, double *window, const double *from)
{
	for (int i = 0; i < rows; i++)
		for (int j = 0; j < columns; j++)
			window[i * stride + j] -= from[i * stride + j] / 4;
}

void shift(int n, int di, int dj, double *to, const double *from)
{
	EACH(i, j, 2, n - 2) to[i * n + j] = (from[i * n + j] + from[(i + di) * n + j + dj]) / 2;
}

void restrict_to(int m, int n, const double *fine, double *coarse)
{
	EACH(i, j, 0, m)
	coarse[i * m + j] = (fine[2 * i * n + 2 * j] + fine[2 * i * n + 2 * j + 1]) / 2;
}

void interpolate(int m, int n, const double *coarse, double *fine)
{
	EACH(i, j, 0, 2 * m) fine[i * n + j] += coarse[i / 2 * m + (j >> 1)] / 8;
}

void restrict_rows(int m, double **fine, double **coarse)
{
	EACH(i, j, 0, m) coarse[i][j] = (fine[2 * i][2 * j] + fine[2 * i + 1][2 * j + 1]) / 2;
}

void interpolate_rows(int m, double **coarse, double **fine)
{
	EACH(i, j, 0, m)
	{
		fine[2 * i][2 * j] += coarse[i][j] / 8;
		fine[2 * i + 1][2 * j + 1] -= coarse[i][j] / 8;
	}
}
