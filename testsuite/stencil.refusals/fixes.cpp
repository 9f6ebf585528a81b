/* Each marked line draws the refusal that it names. With the fix followed, generated code runs. */
/* clang-format off */
/* { dg-options "-O1 -DFIXED -fplugin-arg-stencil-strict=all" } */
/* { dg-final { took-kernel-path; draws-marked-refusals } } */
#include <cstdio>
#include <memory>
#include <vector>

#define ROW for (int i = 1; i < n - 1; i++)

#ifdef FIXED
#define FIX(broken, fixed) fixed
#else
#define FIX(broken, fixed) broken
#endif

struct Shape {
	virtual double weight(double x) { return 2 * x; }
	std::vector<double> cells = std::vector<double>(40, 1);
};

/* These make its targets too many. */
template <int k> struct Other : Shape { double weight(double x) override { return k * x; } };
Other<1> a; Other<2> b; Other<3> c; Other<4> d; Other<5> e; Other<6> f; Other<7> g; Other<8> h;

int main()
{
	int n = 40;
	std::unique_ptr<Shape> shape(new Shape);
	std::vector<double> u(n, 3), all(FIX(0, n));

#pragma stencil
	ROW u[i] = shape->FIX(, Shape::)weight(u[i]); /* VIRTUAL 'weight' */
#pragma stencil
	ROW { u[i] += 1; FIX(all.push_back(u[i]), all[i] = u[i]); } /* LIBRARY 'vector::push_back' */
#pragma stencil
	ROW FIX(shape->cells[int(shape->cells[i])], u[i]) += shape->cells[i]; /* SCATTER 'shape->cells' */
	std::printf("%a %a\n", u[7], all[7]);
}
