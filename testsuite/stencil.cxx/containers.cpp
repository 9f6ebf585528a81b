/* Sizes of rows as bounds, lists, checked access and assignment, on vectors. */
/* { dg-additional-options "-fplugin-arg-stencil-strict=all" } */
/* { dg-options -O0 "-O2 -D_GLIBCXX_ASSERTIONS" } */
#include "harness.h"
#include <algorithm>
#include <stdexcept>
#include <string>
#include <vector>

using Row = std::vector<float>;
using Plane = std::vector<Row>;

static float weight(const Row &weights, size_t at)
{
	if (at >= weights.size())
		throw std::runtime_error("no weight " + std::to_string(at));
	return weights[at];
}

static void relax(std::vector<Plane> &u, std::vector<Plane> &v, Row &line, Row &copy, int steps)
{
#pragma stencil
	for (int t = 0; t < steps; t++) {
		for (size_t k = 0; k < u.size(); k++)
			for (size_t i = 1; i < u[k].size(); i++)
				for (size_t j = 1; j < u[k][i].size(); j++)
					v[k][i].at(j) =
						weight(line, j) +
						0.5f * std::max({ u[k][i][j], u[k][i - 1][j],
								  u[k][i][j - 1] });
		u = v;
		for (size_t j = 1; j < line.size(); j++)
			copy.at(j) = 0.5f * (line[j] + line[j - 1]);
		line = copy;
	}
}

int main(int argc, char **argv)
{
	int n = arg(argc, argv, 1, 600), steps = arg(argc, argv, 2, 4),
	    flaw = arg(argc, argv, 3, 0);
	std::vector<Plane> u(3, Plane(9, Row(n)));
	Row line(n - (flaw == 1)), copy(n + (flaw == 2));

	if (flaw == 3)
		u[1][8].resize(n / 2);
	if (flaw == 4)
		u[2].clear();
	for (Plane &plane : u)
		for (Row &row : plane)
			std::generate(row.begin(), row.end(), noise);
	std::generate(line.begin(), line.end(), noise);

	std::vector<Plane> v = u;

	try {
		relax(u, v, line, copy, steps);
	} catch (const std::exception &error) {
		puts(error.what());
	}
	for (const Plane &plane : v)
		for (const Row &row : plane)
			PRINT_ARRAY(row.data(), row.size());
	PRINT_ARRAY(line.data(), line.size());
}

/* { dg-final { with-runs {"600 4"} $::every_thread_count took-kernel-path } } */
/* { dg-final { with-runs {"600 4 1" "600 4 2" "600 4 3" "600 4 4"} {OMP_NUM_THREADS=3} {fell-back .} } } */
