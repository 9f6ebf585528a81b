/* Code that the plugin does not see from the scope that calls it. */
#include <setjmp.h>
#include <stdlib.h>

jmp_buf failed;

void leave(int how)
{
	if (how == 1)
		exit(0);
	if (how == 2)
		longjmp(failed, 1);
}

void poke(double *cell)
{
	*cell += 1;
}
