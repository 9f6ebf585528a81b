/* The attribute keeps nests from importing it. */
__attribute__((noipa)) void mix(const double *left, const double *right, double *out)
{
	*out = 0.5 * (*left + *right);
}
