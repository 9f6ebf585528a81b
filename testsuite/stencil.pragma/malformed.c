/* Each malformed pragma is one error, at the token that is wrong. */

void f(double *a, double *b, int n)
{
#pragma stencil 3 /* { dg-error "expected a clause before '3'" .:17 } */
	{}
#pragma stencil , tile(1) /* { dg-error "expected a clause before ','" .:17 } */
	{}
#pragma stencil "tile" /* { dg-error "expected a clause before 'literal'" .:17 } */
	{}
#pragma stencil reassociate(a) /* { dg-error {expected a clause before '\('} .:28 } */
	{}
#pragma stencil tile(1)) /* { dg-error {expected a clause before '\)'} .:24 } */
	{}
#pragma stencil tile(1) tile(2) /* { dg-error "clause 'tile' appears twice" .:25 } */
	{}
#pragma stencil reassociate reassociate /* { dg-error "'reassociate' appears twice" .:29 } */
	{}
#pragma stencil target /* { dg-error {expected '\(' at the end} } */
	{}
#pragma stencil target() /* { dg-error {expected cpu, cuda or csl before '\)'} .:24 } */
	{}
#pragma stencil target(cpu, cuda) /* { dg-error {expected '\)' before ','} .:27 } */
	{}
#pragma stencil tile /* { dg-error {expected '\(' at the end} } */
	{}
#pragma stencil tile() /* { dg-error {expected a non-negative integer constant before '\)'} .:22 } */
	{}
#pragma stencil tile(4, /* { dg-error "expected a non-negative integer constant at the end" } */
	{}
#pragma stencil tile(4 /* { dg-error {expected '\)' at the end} } */
	{}
#pragma stencil tile(4 4) /* { dg-error {expected '\)' before '4'} .:24 } */
	{}
#pragma stencil tile(n) /* { dg-error "integer constant before 'n'" .:22 } */
	{}
#pragma stencil tile(-1) /* { dg-error "integer constant before '-'" .:22 } */
	{}
#pragma stencil tile(1.5) /* { dg-error "integer constant before 'number'" .:22 } */
	{}
#pragma stencil tile(1 - 2) /* { dg-error "must be between 0 and 1073741824" } */
	{}
#pragma stencil tile(4294967296) /* { dg-error "must be between 0 and 1073741824" .:22 } */
	{}
#pragma stencil tile(65536 * 65536) /* { dg-error "must be between 0 and 1073741824" } */
	{}
#pragma stencil tile(8 / 0) /* { dg-error "must be between 1 and 1073741824" .:26 } */
	{}
#pragma stencil tile(1, 1, 1, 1, 1, 1, 1, 1, 1, 1) /* { dg-error "'tile' takes at most . sizes" } */
	{}
#pragma stencil chunks(0) /* { dg-error "must be between 1 and" .:24 } */
	{}
#pragma stencil chunks(2, 2) /* { dg-error {expected '\)' before ','} .:25 } */
	{}
#pragma stencil distribute(2, 0) /* { dg-error "must be between 1 and" .:31 } */
	{}
#pragma stencil distribute(1, 1, 1, 1, 1, 1) /* { dg-error "'distribute' takes at most 5 counts" } */
	{}
#pragma stencil distribute halo(a) comm(n) /* { dg-error "'halo' is for programs that use MPI themselves" .:28 } */
	{}
#pragma stencil resident(a) target(cuda) /* { dg-error "'target' belongs on the pragmas inside it" .:29 } */
	{}
#pragma stencil resident(n) /* { dg-error "'n' in 'resident' is neither an array nor a pointer" .:26 } */
	{}
#pragma stencil local(a) /* { dg-error {expected a clause before '\('} .:22 } */
	{}
#pragma stencil temp() /* { dg-error {expected the name of a variable before '\)'} .:22 } */
	{}
#pragma stencil temp(a[0]) /* { dg-error {expected '\)' before '\['} .:23 } */
	{}
#pragma stencil temp(a->) /* { dg-error {expected the name of a member before '\)'} .:25 } */
	{}
#pragma stencil resident(1) /* { dg-error "expected the name of a variable before '1'" .:26 } */
	{}
#pragma stencil halo(a) /* { dg-error "'halo' and 'comm' need each other" .:17 } */
	{}
#pragma stencil comm(n) /* { dg-error "'halo' and 'comm' need each other" .:17 } */
	{}
#pragma stencil halo(a) comm(n, b) /* { dg-error {expected '\)' before ','} .:31 } */
	{}
}
