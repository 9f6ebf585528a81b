/* A missing clause is an error where the program would mean something else without it. */

void f(double *a, int cart)
{
#pragma stencil distribute /* { dg-error "'distribute' is not implemented yet; remove it" .:17 } */
	{}
#pragma stencil distribute(2, 2) /* { dg-error "'distribute' is not implemented yet" .:17 } */
	{}
#pragma stencil local /* { dg-error "'local' is not implemented yet; remove it" .:17 } */
	{}
#pragma stencil halo(a) comm(cart) /* { dg-error "'halo' is not implemented yet; write the exchanges" .:17 } */
	{} /* { dg-error "'comm' is not implemented yet" .-1:25 } */
}
