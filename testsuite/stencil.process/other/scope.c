/* A scope in C, built without -fexceptions. */
void run_scope(double *a, double *b, void (*body)(int cycle))
{
#pragma stencil resident(a, b)
	for (int cycle = 0; cycle < 5; cycle++)
		body(cycle);
}
