#pragma GCC system_header

inline void differences(int n, float *to, const float *from)
{
	for (int i = 1; i < n; i++)
		to[i] = from[i] - from[i - 1];
}
