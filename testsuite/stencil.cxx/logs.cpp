/* Calls of the library in each step that need not end the tiles; and a stream that throws. */
/* { dg-options -O0 "-O2 -D_FORTIFY_SOURCE=2" } */
/* { dg-final { took-kernel-path } } */
/* { dg-final { with-runs {"1500 12"} {OMP_NUM_THREADS=1} { scan-report-not { tile_steps=[1-3]\M} } } } */
#include "flat_grids.h"

#include <fstream>
#include <vector>

#define SWEEP EACH_FLAT_CELL(i, j) v[i * n + j] = MEAN(u, i * n + j)

struct Witness {
	const double *cell;

	~Witness()
	{
		printf("%a\n", *cell);
	}
};

static void full_disk(int n, int steps, double *u, double *v)
{
	std::ofstream log("/dev/full");

	log.exceptions(std::ios::badbit);
	STEPS(SWEEP; if (t == steps - 1) {
		Witness witness = { v + n + 1 };

		log << t << std::endl;
	})
}

void run(int n, int steps, double *u, double *v)
{
	std::ofstream log("/dev/null");
	std::vector<double> trace;
	char name[32] = "";
	int *marks = static_cast<int *>(random_ints(1));

	trace.reserve(steps / 2);
	*marks = 0x0a414141;
	STEPS(SWEEP; log << t << " " << v[n + 1] << "\n")
	STEPS(SWEEP; trace.push_back(v[n + 1]))
	STEPS(SWEEP; v[n + 1] += rand() % 3; snprintf(name, sizeof name, "%d %.3f", t, v[n + 1]))
	STEPS(SWEEP; *marks += v[n + 1] > 0; fwrite(marks, 4, 1, stdout))
	PRINT_ARRAY(trace.data(), trace.size());
	puts(name);
	free(marks);
	try {
		full_disk(n, steps, u, v);
	} catch (const std::exception &) {
		puts("full");
	}
}
