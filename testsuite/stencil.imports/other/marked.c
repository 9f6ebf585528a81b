#pragma stencil routine
double blend(double a, double b)
{
	return 0.75 * a + 0.25 * b;
}
