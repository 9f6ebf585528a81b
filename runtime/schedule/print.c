/* A schedule as text. */
#include "schedule.h"

static void print_sizes(FILE *out, const char *name, const int64_t *sizes, int rank)
{
	fprintf(out, " %s=", name);
	for (int d = 0; d < rank; d++) {
		fputs(d ? "x" : "", out);
		if (sizes[d] == STENCIL_FAR)
			fputs("all", out);
		else
			fprintf(out, "%lld", (long long)sizes[d]);
	}
}

static void print_tile(FILE *out, const struct schedule *schedule, int64_t number, int rank)
{
	const struct tile *tile = &schedule->tiles[number];

	fprintf(out, "  tile %lld: thread=%d shape=", (long long)number, tile->owner);
	for (int d = 0; d < rank; d++)
		fputc(has_axis(tile->wedge_axes, d) ? 'W' : 'T', out);
	fputs(tile->plays ? " plays" : "", out);
	for (int32_t i = 0; i < tile->predecessor_count; i++)
		fprintf(out, "%s%d",
			i ? "," : " after=", schedule->predecessors[tile->first_predecessor + i]);
	fputc('\n', out);
}

void print_schedule(FILE *out, const struct schedule *schedule, const struct stage *stages)
{
	for (const struct band *band = schedule->bands;
	     band < schedule->bands + schedule->band_count; band++) {
		int rank = rank_of(&stages[band->first]);

		fprintf(out, "band %td:", band - schedule->bands);
		print_sizes(out, "parts", band->tiling.parts, rank);
		print_sizes(out, "block", band->tiling.block, rank);
		fputs(band->tiling.has_tapes ? " tapes" : "", out);
		fputs(band->periodic_axes ? " periodic\n" : "\n", out);
		for (int64_t i = band->first; i < band->end; i++) {
			fprintf(out, "  stage %lld: line=%lld", (long long)i,
				(long long)stages[i].nest->line);
			print_sizes(out, "lag", schedule->shifts[i].lag, rank);
			print_sizes(out, "lead", schedule->shifts[i].lead, rank);
			fputc('\n', out);
		}
		for (int64_t i = band->first_tile; i < band->end_tile; i++)
			print_tile(out, schedule, i, rank);
	}
}
