double weigh_cell(double x)
{
	return 0.5 * x;
}
