#include "profile.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct ending {
	struct ending *next;
	struct cause cause;
	char *text;
	int64_t count;
};

/* The copies of a helper's nest, added up. */
struct line {
	const struct tally *tally;
	int64_t nanoseconds, written_nanoseconds, lanes;
	bool is_fused;
};

/* Held to add to any list. Those of tallies are read without it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static struct tally *find_tally(const struct stencil_record *record,
				const struct stencil_nest *nest)
{
	struct tally *tally = record->tallies;

	while (tally && tally->nest != nest)
		tally = tally->next;
	return tally;
}

struct tally *tally_of(struct stencil_record *record, const struct stencil_nest *nest)
{
	struct tally *tally = find_tally(record, nest);

	if (tally)
		return tally;

	int error = errno;

	pthread_mutex_lock(&lock);
	if (!(tally = find_tally(record, nest))) {
		tally = allocate(1, sizeof *tally);
		tally->next = record->tallies;
		tally->nest = nest;
		tally->place = new_text("%s:%lld", nest->file, (long long)nest->line);
		record->tallies = tally;
	}
	pthread_mutex_unlock(&lock);
	errno = error;
	return tally;
}

void count_ending(struct tally *tally, struct cause cause)
{
	int error = errno;

	pthread_mutex_lock(&lock);

	struct ending *ending = tally->endings;

	while (ending && (ending->cause.text != cause.text || ending->cause.nest != cause.nest))
		ending = ending->next;
	if (!ending) {
		ending = allocate(1, sizeof *ending);
		*ending = (struct ending){ tally->endings, cause,
					   cause.nest ? new_text("%s at %s:%lld", cause.text,
								 cause.nest->file,
								 (long long)cause.nest->line)
						      : new_text("%s", cause.text),
					   0 };
		tally->endings = ending;
	}
	ending->count++;
	pthread_mutex_unlock(&lock);
	errno = error;
}

static int64_t count_of(const struct stencil_record *record, const char *place, const char *text)
{
	int64_t count = 0;

	for (const struct tally *tally = record->tallies; tally; tally = tally->next)
		for (const struct ending *ending = tally->endings;
		     ending && !strcmp(tally->place, place); ending = ending->next)
			count += strcmp(ending->text, text) ? 0 : ending->count;
	return count;
}

static const char *commonest_ending(const struct stencil_record *record, const char *place)
{
	const char *best = NULL;
	int64_t most = 0;

	for (const struct tally *tally = record->tallies; tally; tally = tally->next)
		for (const struct ending *ending = tally->endings;
		     ending && !strcmp(tally->place, place); ending = ending->next) {
			int64_t count = count_of(record, place, ending->text);

			best = count > most ? ending->text : best;
			most = max(most, count);
		}
	return best;
}

static int by_time(const void *a, const void *b)
{
	int64_t x = ((const struct line *)a)->nanoseconds,
		y = ((const struct line *)b)->nanoseconds;

	return (x < y) - (x > y);
}

static void print_share(FILE *out, const char *name, int64_t part, int64_t whole)
{
	fprintf(out, " %s=%lld%%", name, (long long)((100 * part + whole / 2) / max(whole, 1)));
}

static void print_line(FILE *out, const struct stencil_record *record, const struct line *line,
		       int64_t whole)
{
	const char *ending = commonest_ending(record, line->tally->place);

	fprintf(out, "stencil:   %s at %s:", line->is_fused ? "fused nest" : "nest",
		line->tally->place);
	print_share(out, "share", line->nanoseconds, whole);
	if (line->written_nanoseconds)
		print_share(out, "as_written", line->written_nanoseconds, whole);
	if (line->lanes)
		fprintf(out, " lanes=%lld", (long long)line->lanes);
	if (ending)
		fprintf(out, " ended_by=\"%s\"", ending);
	fputc('\n', out);
}

void print_tallies(FILE *out, const struct stencil_record *record)
{
	struct line *lines = NULL;
	int64_t count = 0, total = 0;

	pthread_mutex_lock(&lock);
	for (const struct tally *tally = record->tallies; tally; tally = tally->next) {
		int64_t i = 0, nanoseconds = tally->nanoseconds + tally->written_nanoseconds;

		while (i < count && strcmp(lines[i].tally->place, tally->place) != 0)
			i++;
		if (i == count) {
			lines = reallocate(lines, ++count, sizeof *lines);
			lines[i] = (struct line){ .tally = tally };
		}
		lines[i].nanoseconds += nanoseconds;
		lines[i].written_nanoseconds += tally->written_nanoseconds;
		lines[i].lanes = max(lines[i].lanes, tally->lanes);
		lines[i].is_fused |= tally->is_fused;
		total += nanoseconds;
	}
	if (count) {
		int64_t whole = max(total, record->nanoseconds);

		qsort(lines, (size_t)count, sizeof *lines, by_time);
		for (int64_t i = 0; i < count; i++)
			print_line(out, record, &lines[i], whole);
		fputs("stencil:   the rest:", out);
		print_share(out, "share", whole - total, whole);
		fputc('\n', out);
	}
	pthread_mutex_unlock(&lock);
	free(lines);
}
