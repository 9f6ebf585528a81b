#include "mesh.h"

#include <cassert>

Pair::Pair(double x, double y) : x(x), y(y)
{
}

Pair::Pair(const Pair &other) : x(other.x), y(other.y)
{
}

Pair Pair::operator+(const Pair &other) const
{
	return Pair(x + other.x, y + other.y);
}

Pair scaled(Pair pair, double factor)
{
	return Pair(factor * pair.x, factor * pair.y);
}

Mesh::Mesh(int n, double (*fill)()) : n(n), cells(n * n)
{
	for (double &cell : cells)
		cell = fill();
}

int Mesh::size() const
{
	return n;
}

double &Mesh::operator()(int i, int j)
{
	assert(i >= 0 && i < n && j >= 0 && j < n);
	return cells[i * n + j];
}

Pair Mesh::slope(int i, int j)
{
	return Pair((*this)(i + 1, j) - (*this)(i, j), (*this)(i, j + 1) - (*this)(i, j));
}

template <class T> T Medium<T>::damp(T value) const
{
	return rate * value;
}

template struct Medium<double>;
