/* The pragma stands before a loop or a block, in a function. */
/* { dg-options "-O2" "-O2 -g -std=gnu89" } */

#pragma stencil /* { dg-error "must stand in a function" } */
void before_function(void) {}

struct grid {
#pragma stencil /* { dg-error "must stand in a function" } */
	int n;
};

void before_statement(double *a, int n)
{
	int i;
#pragma stencil /* { dg-error "must stand before a loop or a block" } */
	a[0] = 1;
	for (i = 0; i < n; i++)
		a[i] = 0;
}

void before_if(double *a, int n)
{
#pragma stencil /* { dg-error "must stand before a loop or a block" } */
	if (n)
		while (n--)
			a[n] = 0;
}

void before_declaration(double *a, int n)
{
#pragma stencil /* { dg-error "must stand before a loop or a block" } */
	int i = 0;
	for (; i < n; i++)
		a[i] = 0;
}

void at_end_of_block(double *a, int n)
{
	if (n) {
		a[0] = 1;
#pragma stencil /* { dg-error "must stand before a loop or a block" } */
	}
	while (n--)
		a[n] = 0;
}
