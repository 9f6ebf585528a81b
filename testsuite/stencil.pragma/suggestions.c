/* A misspelt word gets the nearest right one, and a word that is near nothing gets none. */

double global_grid[8];
typedef double real;

void f(double *pressure)
{
	{
		double *out_of_scope = pressure;
	}
#pragma stencil tiel(4) /* { dg-error {unknown stencil clause 'tiel'; did you mean 'tile'\?} .:17 } */
	{}
#pragma stencil tile(4) reasociate /* { dg-error "did you mean 'reassociate'" .:25 } */
	{}
#pragma stencil Target(cpu) /* { dg-error "did you mean 'target'" .:17 } */
	{}
#pragma stencil xyzzyxyzzy /* { dg-error {unknown stencil clause 'xyzzyxyzzy'$} .:17 } */
	{}
#pragma stencil target(cdua) /* { dg-error "unknown stencil target 'cdua'.*did you mean 'cuda'" .:24 } */
	{}
#pragma stencil temp(presure) /* { dg-error "'presure' .* names no variable here; did you mean 'pressure'" .:22 } */
	{}
#pragma stencil temp(pressure, globl_grid) /* { dg-error "did you mean 'global_grid'" .:32 } */
	{}
#pragma stencil temp(out_of_scope) /* { dg-error {'out_of_scope' .* names no variable here$} .:22 } */
	{}
#pragma stencil temp(real) /* { dg-error "'real' .* names no variable here" .:22 } */
	{}
}
