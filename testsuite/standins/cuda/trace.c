#include "common.h"

#include <inttypes.h>
#include <stdarg.h>
#include <unistd.h>

struct counts standin_counts;
static pid_t counted_process;

void standin_say(const char *format, ...)
{
	va_list values;
	char line[4096];

	va_start(values, format);
	vsnprintf(line, sizeof line, format, values);
	va_end(values);
	fprintf(stderr, "standin-cuda: %s\n", line);
}

__attribute__((constructor)) static void note_process(void)
{
	counted_process = getpid();
}

__attribute__((destructor)) static void print_counts(void)
{
	const struct counts *n = &standin_counts;

	if (!standin_settings.trace || getpid() != counted_process)
		return;
	standin_say("compilations=%" PRIu64 " launches=%" PRIu64 " bytes_to_device=%" PRIu64
		    " bytes_from_device=%" PRIu64 " pageable_bytes=%" PRIu64 " peak_bytes=%" PRIu64
		    " leaked_allocations=%" PRIu64 " shuffles=%" PRIu64 " barriers=%" PRIu64,
		    (uint64_t)n->compilations, (uint64_t)n->launches, n->bytes_to_device,
		    n->bytes_from_device, n->pageable_bytes, n->peak_bytes, n->allocations,
		    n->shuffles, n->barriers);
}
