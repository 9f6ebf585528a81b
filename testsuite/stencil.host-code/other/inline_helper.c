double half(double x)
{
	return 0.5 * x;
}
