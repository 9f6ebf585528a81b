/* `u = v` is a copy loop for vectors of plain structs, and a call if they assign in their own way.
 */
/* { dg-do run } */
/* { dg-options -O1 } */
#include <array>
#include <cstdio>
#include <vector>

struct Plain {
	std::array<float, 3> q;
	char kind;
};

struct Counted {
	float q[3];
	char kind;

	Counted &operator=(const Counted &other)
	{
		q[0] = other.q[0];
		kind++;
		return *this;
	}
};

template <typename Cell> static void spread(int n)
{
	std::vector<Cell> u(n), v(n);

	u[n / 2].q[0] = 1;
#pragma stencil
	for (int t = 0; t < 6; t++) {
		for (int i = 1; i < n - 1; i++)
			v[i].q[0] = u[i - 1].q[0] + u[i + 1].q[0];
		u = v;
	}
	std::printf("%a %d\n", u[n / 2].q[0], u[3].kind);
}

int main(int argc, char **)
{
	spread<Plain>(40 + argc);
	spread<Counted>(40 + argc);
}

/* { dg-final { took-kernel-path; scan-notes "2 loops accepted"; scan-notes "1 loop accepted" } } */
