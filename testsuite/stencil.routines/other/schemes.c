/* Forty nests in one function. */
#define SCHEME(number)                                                             \
	if (scheme == (number))                                                    \
		for (int i = 1; i < n - 1; i++)                                    \
			for (int j = 1; j < n - 1; j++)                            \
				to[i][j] = from[i][j] * (0.5 - (number) / 100.0) + \
					   0.25 * (from[i - 1][j] + from[i][j + 1]);
#define FIVE(first) \
	SCHEME(first) SCHEME(first + 1) SCHEME(first + 2) SCHEME(first + 3) SCHEME(first + 4)
#define TWENTY(first) FIVE(first) FIVE(first + 5) FIVE(first + 10) FIVE(first + 15)

void apply(int scheme, int n, double (*to)[n], double (*from)[n])
{
	TWENTY(0)
	TWENTY(20)
}
