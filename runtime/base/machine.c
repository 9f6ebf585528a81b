/* Reads the caches from sysfs, the quota from the cgroup, and the ranks from the launcher. */
#include "machine.h"

#include <limits.h>
#include <omp.h>
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LINE = 256 };

/* Reads a file's first line. It is empty if there is no such file. */
__attribute__((format(printf, 2, 3))) static char *first_line(char *line, const char *format, ...)
{
	va_list values;
	char *path;

	*line = 0;
	va_start(values, format);
	if (vasprintf(&path, format, values) >= 0) {
		FILE *file = fopen(path, "re");

		if (file && !fgets(line, LINE, file))
			*line = 0;
		if (file)
			fclose(file);
		free(path);
	}
	va_end(values);
	return line;
}

/* Of a list such as "0-3,8". */
static int count_listed(char *list)
{
	int count = 0;

	for (char *end; *list >= '0' && *list <= '9'; list = end + (*end == ',')) {
		long first = strtol(list, &end, 10);

		count += (int)((*end == '-' ? strtol(end + 1, &end, 10) : first) - first + 1);
	}
	return count;
}

struct machine read_machine(void)
{
#define CACHE "/sys/devices/system/cpu/cpu%d/cache/index%d/"
	/* Containers and some Arm systems list no caches. */
	struct machine machine = {
		{ 32 << 10, 1 }, { 512 << 10, 1 }, { 32 << 20, 8 }, omp_get_num_procs(), 1
	};
	int cpu = (int)max(sched_getcpu(), 0);
	char line[LINE];

	for (int i = 0; *first_line(line, CACHE "type", cpu, i); i++) {
		if (*line == 'I')
			continue;

		long level = strtol(first_line(line, CACHE "level", cpu, i), NULL, 10);
		int64_t bytes = strtoll(first_line(line, CACHE "size", cpu, i), NULL, 10) << 10;
		int sharers = count_listed(first_line(line, CACHE "shared_cpu_list", cpu, i));

		if (bytes && sharers)
			*(level == 1   ? &machine.l1
			  : level == 2 ? &machine.l2
				       : &machine.last) = (struct cache_level){ bytes, sharers };
	}
	machine.nodes =
		(int)max(count_listed(first_line(line, "/sys/devices/system/node/online")), 1);
	return machine;
#undef CACHE
}

/* In cores, the least quota of GROUP and its ancestors. GROUP is cut short on the way. */
static int64_t quota_of(char *group, bool is_unified)
{
	int64_t cores = INT_MAX;
	char line[LINE], *end;

	for (char *slash = group + strlen(group); slash; slash = strrchr(group, '/')) {
		*slash = 0;
		if (is_unified)
			first_line(line, "/sys/fs/cgroup%s/cpu.max", group);
		else
			first_line(line, "/sys/fs/cgroup/cpu%s/cpu.cfs_quota_us", group);

		int64_t quota = strtoll(line, &end, 10);

		if (!is_unified)
			end = first_line(line, "/sys/fs/cgroup/cpu%s/cpu.cfs_period_us", group);

		int64_t period = strtoll(end, NULL, 10);

		if (quota > 0 && period > 0)
			cores = min(cores, max((quota + period / 2) / period, 1));
	}
	return cores;
}

/* Each line is "NUMBER:CONTROLLERS:GROUP", with no controllers under cgroup version 2. */
static int64_t cgroup_quota(void)
{
	FILE *file = fopen("/proc/self/cgroup", "re");
	int64_t cores = INT_MAX;
	char *line = NULL;

	for (size_t size = 0; file && getline(&line, &size, file) > 0;) {
		char *rest = line;

		strsep(&rest, ":");

		char *controllers = strsep(&rest, ":"), *group = strsep(&rest, "\n");
		bool is_unified = group && !*controllers, limits_cpu = is_unified;

		while (group && controllers && !limits_cpu)
			limits_cpu = !strcmp(strsep(&controllers, ","), "cpu");
		if (limits_cpu)
			cores = min(cores, quota_of(group, is_unified));
	}
	free(line);
	if (file)
		fclose(file);
	return cores;
}

/* As Open MPI, MPICH and Intel MPI, MVAPICH, Cray's PALS and PMI, and srun give it. */
static const struct {
	const char *count, *rank;
} launchers[] = {
	{ "OMPI_COMM_WORLD_LOCAL_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK" },
	{ "MPI_LOCALNRANKS", "MPI_LOCALRANKID" },
	{ "MV2_COMM_WORLD_LOCAL_SIZE", "MV2_COMM_WORLD_LOCAL_RANK" },
	{ "PALS_LOCAL_SIZE", "PALS_LOCAL_RANKID" },
	{ "PMI_LOCAL_SIZE", "PMI_LOCAL_RANK" },
	{ "SLURM_STEP_TASKS_PER_NODE", "SLURM_LOCALID" },
};

static int64_t launcher_says(bool rank, int64_t otherwise)
{
	for (size_t i = 0; i < sizeof launchers / sizeof *launchers; i++) {
		const char *value = getenv(rank ? launchers[i].rank : launchers[i].count);

		if (value)
			return min(max(strtoll(value, NULL, 10), otherwise), INT_MAX);
	}
	return otherwise;
}

int launched_rank_on_node(void)
{
	return (int)launcher_says(true, -1);
}

/* The launcher's own cores are those that it deals out, whether or not it binds the ranks. */
static int64_t cores_of_launcher(void)
{
	cpu_set_t allowed;

	return sched_getaffinity(getppid(), sizeof allowed, &allowed)
		       ? sysconf(_SC_NPROCESSORS_ONLN)
		       : CPU_COUNT(&allowed);
}

int count_own_cores(void)
{
	int64_t ranks = launcher_says(false, 1), cores = omp_get_num_procs();

	if (ranks > 1)
		cores = min(cores, max(cores_of_launcher(), cores) / ranks);
	return (int)max(min(cores, cgroup_quota() / ranks), 1);
}
