#ifndef SOLVER_H
#define SOLVER_H

#include <string>
#include <vector>

struct solver {
	virtual ~solver() = default;
	virtual void step() = 0;
};

struct heat : solver {
	int n, steps = 0;
	std::vector<double> u, v;

	explicit heat(int n);
	void step() override;
	std::string label(std::string prefix) const;

#pragma stencil routine
	void damp(double factor)
	{
		for (int i = 1; i < n - 1; i++)
			for (int j = 1; j < n - 1; j++)
				u[i * n + j] *= factor;
	}
};

template <class T> void smooth(int n, std::vector<T> &to, const std::vector<T> &from);

#endif
