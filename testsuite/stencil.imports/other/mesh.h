#include <vector>

struct Pair {
	double x, y;

	Pair(double x, double y);
	Pair(const Pair &other);
	Pair operator+(const Pair &other) const;
};

Pair scaled(Pair pair, double factor);

class Mesh {
public:
	Mesh(int n, double (*fill)());
	int size() const;
	double &operator()(int i, int j);
	Pair slope(int i, int j);

private:
	int n;
	std::vector<double> cells;
};

template <class T> struct Medium {
	T rate;

	T damp(T value) const;
};
