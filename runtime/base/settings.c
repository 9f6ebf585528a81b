#include "settings.h"

#include <errno.h>
#include <omp.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct settings settings;

static const char *setting(const char *name)
{
	const char *value = getenv(name);

	return value ? value : "";
}

static bool is_on(const char *name)
{
	return *setting(name) && strcmp(setting(name), "0") != 0;
}

static enum stencil_isa best_isa(void)
{
#ifdef __x86_64__
	__builtin_cpu_init();
	if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
	    __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq"))
		return STENCIL_AVX512;
	if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
		return STENCIL_AVX2;
#elif defined __ARM_NEON && defined __AARCH64EL__
	return STENCIL_NEON;
#endif
	return STENCIL_PORTABLE;
}

static enum stencil_isa chosen_isa(const char *name)
{
	static const char *const names[STENCIL_ISAS] = { "portable", "neon", "avx2", "avx512" };

	if (!*name)
		return best_isa();
	for (enum stencil_isa isa = 0; isa < STENCIL_ISAS; isa++)
		if (!strcmp(name, names[isa])) {
			if (isa > best_isa() || (isa == STENCIL_NEON && isa != best_isa()))
				quit("STENCIL_ISA=%s, but this processor lacks it", name);
			return isa;
		}
	quit("STENCIL_ISA=%s is none of portable, neon, avx2 and avx512", name);
}

/* Parses the entry of STENCIL_SKIP at *LIST, and moves past it. Returns its line. */
static int64_t next_skipped(const char **list, const char **file, size_t *length)
{
	size_t whole = strcspn(*list, ",");
	const char *colon = memrchr(*list, ':', whole);
	char *end = NULL;
	int64_t line = colon ? strtoll(colon + 1, &end, 10) : 0;

	if (line <= 0 || end != *list + whole || colon == *list)
		quit("STENCIL_SKIP has '%.*s' where FILE:LINE is expected", (int)whole, *list);
	*file = *list;
	*length = (size_t)(colon - *list);
	*list += whole + (*end == ',');
	return line;
}

bool is_skipped(const char *file, int64_t line)
{
	size_t length = strlen(file), tail;
	bool found = false;

	for (const char *list = settings.skip, *name; *list;)
		found |= next_skipped(&list, &name, &tail) == line && tail <= length &&
			 !memcmp(file + length - tail, name, tail) &&
			 (tail == length || file[length - tail - 1] == '/');
	return found;
}

static void note_fork(void)
{
	settings.forked = true;
	abort_ranks = NULL;
}

static void read_target(const char *target)
{
	settings.original = !strcmp(target, "original");
	settings.stays_on_cpu = !strcmp(target, "cpu");
	settings.demanded = !strcmp(target, "cuda")  ? STENCIL_ON_CUDA
			    : !strcmp(target, "csl") ? STENCIL_ON_CSL
						     : STENCIL_ON_CPU;
	settings.offloads = settings.demanded || !strcmp(target, "offload");
	if (settings.stays_on_cpu || settings.offloads)
		settings.tuning = eager_tuning;
	else if (*target && !settings.original)
		quit("STENCIL_TARGET=%s is none of original, cpu, cuda, csl and offload", target);
}

static void read_once(void)
{
	int error = errno;

	settings =
		(struct settings){ .report = is_on("STENCIL_REPORT"),
				   .profiles = !strcmp(setting("STENCIL_REPORT"), "2"),
				   .verify = is_on("STENCIL_VERIFY"),
				   .prints_schedules = is_on("STENCIL_SCHEDULES"),
				   .skip = setting("STENCIL_SKIP"),
				   .isa_is_fixed = *setting("STENCIL_ISA"),
				   .isa = chosen_isa(setting("STENCIL_ISA")),
				   .tuning = default_tuning,
				   .machine = read_machine(),
				   .own_cores = count_own_cores(),
				   .rank_on_node = launched_rank_on_node(),
				   .default_team =
					   *setting("OMP_NUM_THREADS") ? 0 : omp_get_num_procs() };
	read_target(setting("STENCIL_TARGET"));
	if (settings.verify)
		settings.tuning.profit_window = 0;
	pthread_atfork(NULL, NULL, note_fork);
	errno = error;
}

void read_settings(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, read_once);
}
