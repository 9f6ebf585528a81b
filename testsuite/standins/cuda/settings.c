#include "common.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

struct settings standin_settings;

static const char *const fault_names[] = {
	[FAULT_INIT] = "init",	     [FAULT_ALLOC] = "alloc",	[FAULT_HOST_ALLOC] = "host-alloc",
	[FAULT_COMPILE] = "compile", [FAULT_LOAD] = "load",	[FAULT_LAUNCH] = "launch",
	[FAULT_EXECUTE] = "execute", [FAULT_UPLOAD] = "upload", [FAULT_DOWNLOAD] = "download",
};

/* A misspelt fault must not make a test pass without it. */
static _Noreturn void reject(const char *name)
{
	standin_say("cannot understand %s=%s", name, getenv(name));
	_exit(EXIT_FAILURE);
}

static uint64_t parse_number(const char *name, const char *digits)
{
	char *end;

	errno = 0;
	uint64_t value = strtoull(digits, &end, 10);

	if (!isdigit((unsigned char)*digits) || *end || errno)
		reject(name);
	return value;
}

static uint64_t number(const char *name, uint64_t otherwise)
{
	const char *value = getenv(name);

	return value && *value ? parse_number(name, value) : otherwise;
}

static void read_fault(const char *name, struct settings *settings)
{
	const char *value = getenv(name);

	if (!value || !*value)
		return;

	size_t length = strcspn(value, ":");

	for (enum fault kind = FAULT_INIT; kind < COUNT(fault_names); kind++)
		if (strlen(fault_names[kind]) == length &&
		    !memcmp(value, fault_names[kind], length))
			settings->fault = kind;
	settings->first_faulty_call = value[length] ? parse_number(name, value + length + 1) : 1;
	if (!settings->fault || !settings->first_faulty_call)
		reject(name);
}

/* The card's memory, if the host can spare that much. */
static uint64_t usual_memory(void)
{
	uint64_t card = 80ULL << 30;
	uint64_t spare = (uint64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / 2;

	return card < spare ? card : spare;
}

__attribute__((constructor)) static void read_settings(void)
{
	standin_settings = (struct settings){
		.trace = number("STANDIN_CUDA_TRACE", 0),
		.has_late_streams = number("STANDIN_CUDA_LATE_STREAMS", 0),
		.memory_bytes = number("STANDIN_CUDA_MEMORY", usual_memory()),
		.spilling_modules = number("STANDIN_CUDA_SPILLS", 0),
		.seed = number("STANDIN_CUDA_SEED", 0),
		.cards = number("STANDIN_CUDA_CARDS", 1),
		.architecture = number("STANDIN_CUDA_ARCH", 90),
		.missing_attribute = number("STANDIN_CUDA_MISSING", 0),
		.dry_folder = getenv("STANDIN_CUDA_DRY"),
	};
	read_fault("STANDIN_CUDA_FAULT", &standin_settings);
}

bool standin_injects(enum fault kind)
{
	static _Atomic uint64_t calls;

	return kind == standin_settings.fault && ++calls >= standin_settings.first_faulty_call;
}
