/* The files of a region's program: the fixed texts, with their holes filled. */
#include "csl.h"

#include <stdlib.h>
#include <string.h>

const char *const csl_file_names[STENCIL_CSL_FILES] = { "layout.csl", "pe.csl",	    "halo.csl",
							"side.csl",   "totals.csl", "run.py",
							"cluster.py" };

static void raise_to(int64_t *most, int64_t value)
{
	*most = value > *most ? value : *most;
}

struct halo_sizes measure_halos(wafer_nest_list nests)
{
	struct halo_sizes sizes = { .grids = 1, .arms = 1, .longest = 1 };

	each (nest, nests)
		each (pass, (*nest)->passes) {
			int64_t arms[STENCIL_CSL_SIDES] = { 0 };

			raise_to(&sizes.grids,
				 (*nest)->sweep->fields.count + (*pass)->accumulators);
			each (arm, (*pass)->arms) {
				raise_to(&sizes.arms, ++arms[arm->side]);
				raise_to(&sizes.farthest[arm->side], arm->wide_distance);
				raise_to(&sizes.longest, arm->wide_distance);
				raise_to(&sizes.widest, llabs(arm->lateral));
			}
		}
	return sizes;
}

static void print_nest_functions(FILE *out, const struct wafer_nest *nest)
{
	const struct sweep *sweep = nest->sweep;
	int line = nest->plan->region->listing->line_of(sweep->nest->where);

	if (sweep->fusion && sweep->fusion->sweep == sweep)
		fprintf(out, "\n// In place of the %d nests from line %d on.",
			sweep->fusion->member_count, line);
	else
		fprintf(out, "\n// The nest at line %d.", line);
	each (pass, nest->passes)
		for (enum pass_part part = 0; part < PASS_PARTS; part++)
			if (has_part(nest, *pass, part)) {
				fputc('\n', out);
				print_function(out, nest, *pass, part);
			}
}

static void print_dispatcher(FILE *out, wafer_nest_list nests, enum pass_part part)
{
	bool joins = part == PART_JOIN;

	fprintf(out, "\nfn run_%s(%s) void {\n", part_names[part],
		joins ? "mine: Index, later: Index" : "");
	each (nest, nests)
		each (pass, (*nest)->passes)
			if (has_part(*nest, *pass, part))
				fprintf(out, "  if (pass == %d) { %s(%s); }\n", (*pass)->number,
					function_name(*nest, *pass, part),
					joins ? "mine, later" : "");
	fputs("}\n", out);
}

static bool skips(const char **text, const char *hole)
{
	bool found = !strncmp(*text, hole, strlen(hole));

	*text += found ? strlen(hole) : 0;
	return found;
}

/* For a string or a comment, which TEXT must not end. */
static void print_escaped(FILE *out, const char *text)
{
	for (; *text; text++) {
		if (strchr("\\\"\n", *text))
			fputc('\\', out);
		fputc(*text == '\n' ? 'n' : *text, out);
	}
}

static void fill(FILE *out, const char *text, const struct plan *plan, wafer_nest_list nests,
		 const char *prefix)
{
	const struct region *region = plan->region;
	const char *slash = strrchr(region->file, '/');
	struct halo_sizes sizes = measure_halos(nests);

	while (*text)
		if (skips(&text, "@region@")) {
			print_escaped(out, slash ? slash + 1 : region->file);
			fprintf(out, ":%d", region->listing->line_of(region->where));
		} else if (skips(&text, "@prefix@")) {
			print_escaped(out, prefix);
		} else if (skips(&text, "@most_grids@")) {
			fprintf(out, "%d", (int)sizes.grids);
		} else if (skips(&text, "@most_arms@")) {
			fprintf(out, "%d", (int)sizes.arms);
		} else if (skips(&text, "@farthest@")) {
			fprintf(out, "%d", (int)sizes.longest);
		} else if (skips(&text, "@widest@")) {
			fprintf(out, "%d", (int)sizes.widest);
		} else if (skips(&text, "@passes@")) {
			each (nest, nests)
				print_nest_functions(out, *nest);
			for (enum pass_part part = 0; part < PASS_PARTS; part++)
				print_dispatcher(out, nests, part);
		} else {
			fputc(*text++, out);
		}
}

const char *file_text(const struct plan *plan, wafer_nest_list nests, int file, const char *prefix)
{
	const char *const texts[STENCIL_CSL_FILES] = { csl_layout, csl_program, csl_halo,
						       csl_side,   csl_totals,	csl_host,
						       csl_cluster };
	char *bytes = NULL;
	size_t length = 0;
	FILE *out = open_memstream(&bytes, &length);

	if (!out)
		abort();
	fill(out, texts[file], plan, nests, prefix);
	fclose(out);

	const char *kept = arena_printf(plan->arena, "%s", bytes);

	free(bytes);
	return kept;
}
