/* { dg-do compile } */
#pragma stencil routine /* { dg-error "must stand before a function's definition" } */
void declared(void);

#pragma stencil routine /* { dg-error "must stand before a function's definition" } */
int variable;

#pragma stencil routine /* { dg-warning "its function is variadic" } */
void variadic(int count, ...)
{
}

#pragma stencil routine /* { dg-error "must stand before a function's definition" } */
