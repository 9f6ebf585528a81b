// std::complex runs in vectors across cells.
// { dg-do run }
// { dg-options "-O2" }
// { dg-additional-options -fplugin-arg-stencil-strict }
#include "harness.h"

#include <complex>
#include <vector>

typedef std::complex<double> number;

int main()
{
	const int n = 203;
	std::vector<number> psi(n), next(n);
	const number step(0, 0.01);

	for (number &z : psi)
		z = number(noise(), noise());
#pragma stencil
	for (int t = 0; t < 5; t++) {
		for (int i = 1; i < n - 1; i++) {
			number bend = psi[i - 1] - 2.0 * psi[i] + psi[i + 1];

			bend -= std::norm(psi[i]) * std::conj(psi[i]) / 3.0;
			next[i] = psi[i] + step * bend + 0.01 * std::abs(bend);
		}
		psi.swap(next);
	}
	PRINT_ARRAY(reinterpret_cast<double *>(psi.data()), 2 * n);
}

// { dg-final { took-kernel-path; scan-notes "avx2 kernel.* interleaved" } }
