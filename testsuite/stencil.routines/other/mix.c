void mix(const double *left, const double *right, double *out)
{
	*out = 0.5 * (*left + *right);
}
