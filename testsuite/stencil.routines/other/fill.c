void fill(double *values, int count, int first)
{
	for (int i = 0; i < count; i++)
		values[i] += first + i;
}

void reset(double *values, int count)
{
	for (int i = 0; i < count; i++)
		values[i] = -i;
}
