/* A main program for tests that define only `run`. Its arguments are the grids' side and the steps.
 */
#include "harness.h"

#include <vector>

typedef std::vector<double> grid;

#define EACH_INNER_CELL                 \
	for (int i = 1; i < n - 1; i++) \
		for (int j = 1; j < n - 1; j++)
#define AVERAGE(a) (0.25 * (a[(i - 1) * n + j] + a[(i + 1) * n + j] + a[i * n + j - 1]))
#define SWEEP(to, from) EACH_INNER_CELL to[i * n + j] = AVERAGE(from)

static void show(const grid &u)
{
	print_hash("grid", &u[0], u.size() * sizeof u[0]);
}

void run(int n, int steps, grid &u, grid &v);

int main(int argc, char **argv)
{
	int n = arg(argc, argv, 1, 37);
	grid u(n * n), v(n * n);

	for (int i = 0; i < n * n; i++) {
		u[i] = noise();
		v[i] = noise();
	}
	run(n, arg(argc, argv, 2, 9), u, v);
	show(u);
	show(v);
}
