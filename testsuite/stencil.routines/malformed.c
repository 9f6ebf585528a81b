/* { dg-do compile } */
double *kept;
#pragma stencil routine temp(kept) /* { dg-error "'temp' belongs on a region, not on a routine" } */
void f(int n, double *a)
{
#pragma stencil routine /* { dg-error "must stand before a function's definition" } */
	for (int i = 0; i < n; i++)
		a[i] = 0;
#pragma stencil nowait(1) /* { dg-error "expected the name of a function before '1'" } */
	for (int i = 0; i < n; i++)
		a[i] = 0;
}
