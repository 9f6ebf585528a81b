/* The stand-in for the SDK's compiler. */
#include "program.h"

int main(int count, char **arguments)
{
	struct job *job = job_from_arguments(count - 1, arguments + 1);

	inject_fault("compile");
	compile_layout(job);
	save_job(job);
	return 0;
}
