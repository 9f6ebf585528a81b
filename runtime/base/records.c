#include "records.h"
#include "profile.h"
#include "settings.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* In order of file and line. */
static struct stencil_record *records;
static bool may_move_arrays;
static pthread_mutex_t records_lock = PTHREAD_MUTEX_INITIALIZER;

const char *const target_names[STENCIL_TARGETS] = { "cpu", "cuda", "csl" };

static void insert(struct stencil_record *record)
{
	struct stencil_record **link = &records;

	for (; *link; link = &(*link)->next) {
		int order = strcmp((*link)->file, record->file);

		if (order > 0 || (!order && (*link)->line > record->line))
			break;
	}
	record->next = *link;
	*link = record;
}

/* Callers read it with no lock, and either value is right. */
static void store_least_points(struct stencil_region *region, int64_t points)
{
	__atomic_store_n(&region->least_points, points, __ATOMIC_RELAXED);
}

void set_least_points(struct stencil_region *region, int64_t points)
{
	if (__atomic_load_n(&region->least_points, __ATOMIC_RELAXED) >= points)
		return;
	pthread_mutex_lock(&records_lock);
	if (!may_move_arrays)
		store_least_points(region, points);
	pthread_mutex_unlock(&records_lock);
}

void close_record(const struct stencil_region *region)
{
	pthread_mutex_lock(&records_lock);
	region->record->region = NULL;
	pthread_mutex_unlock(&records_lock);
}

void open_record(struct stencil_region *region)
{
	require_interface(region);
	read_settings();

	size_t length = strlen(region->file) + 1;
	struct stencil_record *record = calloc(1, sizeof *record + length);

	if (!record)
		return;
	record->file = memcpy(record + 1, region->file, length);
	record->line = region->line;
	record->target = (enum stencil_target)region->target;
	record->ranks = region->ranks != STENCIL_ONE_RANK;
	record->disabled = is_skipped(region->file, region->line) ? "STENCIL_SKIP names it"
			   : settings.original			  ? "STENCIL_TARGET=original"
								  : NULL;
	for (int64_t i = 0; i < region->nest_count; i++) {
		const struct stencil_nest *nest = &region->nests[i];

		if (!nest->least_work)
			record->starts_teams = true;
		for (int64_t k = 0; k < nest->field_count; k++)
			record->has_temporaries |= nest->fields[k].flags & STENCIL_TEMPORARY;
	}
	record->is_routine = region->is_routine;
	record->region = region;
	region->is_profiled = settings.profiles;
	pthread_mutex_lock(&records_lock);
	insert(record);
	may_move_arrays |= region->target || region->ranks;
	for (const struct stencil_record *other = records; other && may_move_arrays;
	     other = other->next)
		if (other->region && other->region->least_points)
			store_least_points(other->region, 0);
	pthread_mutex_unlock(&records_lock);
	region->record = record;
}

void raise_to(atomic_llong *most, int64_t value)
{
	for (long long seen = *most;
	     seen < value && !atomic_compare_exchange_weak(most, &seen, value);)
		continue;
}

void count_fallback(struct stencil_record *record, const char *reason, const char *subject)
{
	char *text = NULL, *none = NULL;

	if (!settings.report || record->fallbacks++)
		return;
	if (asprintf(&text, "%s%s%s%s", subject ? "'" : "", subject ? subject : "",
		     subject ? "' " : "", reason) >= 0)
		atomic_compare_exchange_strong(&record->reason, &none, text);
}

void note_passed_over(struct stencil_record *record, const char *reason)
{
	if (!settings.report || record->passed_over)
		return;

	char *text = new_text("%s", reason), *none = NULL;

	if (!atomic_compare_exchange_strong(&record->passed_over, &none, text))
		free(text);
}

bool has_region_for(enum stencil_target target)
{
	bool found = false;

	pthread_mutex_lock(&records_lock);
	for (const struct stencil_record *record = records; record; record = record->next)
		found |= record->target == target;
	pthread_mutex_unlock(&records_lock);
	return found;
}

static void print_ranks(FILE *out, const struct stencil_record *record)
{
	int axes = RANK;

	while (axes && record->grid[axes - 1] < 2)
		axes--;
	fprintf(out, " ranks=%lld", (long long)record->ranks);
	for (int axis = 0; axis < axes; axis++)
		fprintf(out, "%s%lld", axis ? "x" : " grid=", (long long)record->grid[axis]);
	fprintf(out, " bytes_sent=%lld", record->bytes_sent);
	if (record->overlaps)
		fprintf(out, " overlaps=%lld", record->overlaps);
	if (record->halo_steps)
		fprintf(out, " halo_steps=%lld scatter_seconds=%.3f gather_seconds=%.3f",
			(long long)record->halo_steps, 1e-9 * (double)record->scatter_nanoseconds,
			1e-9 * (double)record->gather_nanoseconds);
}

static void print_record(FILE *out, const struct stencil_record *record)
{
	const char *reason = record->reason	       ? record->reason
			     : record->passed_over     ? record->passed_over
			     : record->is_on_probation ? "its loops are too small to gain"
						       : record->not_worth_moving;

	fprintf(out, "stencil: %s:%lld: target=%s runs=%lld fallbacks=%lld seconds=%.3f",
		record->file, (long long)record->line,
		record->disabled
			? "original"
			: target_names[record->offloaded ? record->target : STENCIL_ON_CPU],
		record->runs, record->fallbacks, 1e-9 * (double)record->nanoseconds);
	if (record->threads)
		fprintf(out, " threads=%lld tile_steps=%lld", record->threads, record->tile_steps);
	if (record->speedup_percent)
		fprintf(out, " timed_speedup=%.2f", 0.01 * (double)record->speedup_percent);
	if (record->retuned)
		fprintf(out, " retuned=%lld", record->retuned);
	if (record->ranks)
		print_ranks(out, record);
	if (record->unqueued)
		fprintf(out, " unqueued=%lld", record->unqueued);
	if (record->regridded)
		fprintf(out, " regridded=%lld", record->regridded);
	if (record->tapes)
		fprintf(out, " tapes=%lld", record->tapes);
	if (record->speculated || record->redone)
		fprintf(out, " speculated=%lld redone=%lld", record->speculated, record->redone);
	if (record->cones)
		fprintf(out, " cones=%lld", record->cones);
	if (record->cadence)
		fprintf(out, " cadence=%lld", record->cadence);
	if (record->probed_tests)
		fprintf(out, " probed_tests=%lld", record->probed_tests);
	if (record->dropped_sweeps)
		fprintf(out, " dropped_sweeps=%lld", record->dropped_sweeps);
	if (record->periodic_tiles)
		fprintf(out, " periodic_tiles=%lld", record->periodic_tiles);
	if (record->fused)
		fprintf(out, " fused=%lld", record->fused);
	if (record->compile_nanoseconds)
		fprintf(out, " compile_seconds=%.3f", 1e-9 * (double)record->compile_nanoseconds);
	if (record->offloaded)
		fprintf(out, " kernel_seconds=%.6f bytes_to_device=%lld bytes_from_device=%lld",
			1e-9 * (double)record->kernel_nanoseconds, record->bytes_to_device,
			record->bytes_from_device);
	if (record->depth)
		fprintf(out, " depth=%lld", record->depth);
	if (reason)
		fprintf(out, " reason=\"%s\"", reason);
	fputc('\n', out);
	print_tallies(out, record);
}

/* In one piece, as other ranks may share the stream. */
__attribute__((destructor)) static void print_report(void)
{
	char *text = NULL;
	size_t length = 0;
	FILE *out = settings.report ? open_memstream(&text, &length) : NULL;

	if (!out)
		return;
	for (const struct stencil_record *record = records; record; record = record->next)
		if (!record->is_routine || record->runs || record->fallbacks)
			print_record(out, record);
	fclose(out);
	fputs(text, stderr);
	free(text);
}
