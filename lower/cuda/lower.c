/* A region's CUDA text, its descriptors, and the host routines that fill in kernels' arguments. */
#include "cuda.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

typedef LIST(struct mapping *) mapping_list;

struct text {
	FILE *out;
	char *bytes;
	size_t length;
};

static void open_text(struct text *text)
{
	text->out = open_memstream(&text->bytes, &text->length);
	if (!text->out)
		abort();
}

static const char *close_text(struct arena *arena, struct text *text)
{
	fclose(text->out);

	const char *kept = arena_printf(arena, "%s", text->bytes);

	free(text->bytes);
	return kept;
}

static struct expr *places_on(const struct tape *tape)
{
	struct pool *pool = tape->loop->first->pool;
	struct expr *places = number(pool, 1);

	for (const struct loop *loop = tape->loop; loop->depth; loop = loop->stmt->parent) {
		int64_t step = llabs(loop->step);
		struct expr *span = loop->step > 0 ? minus(loop->end, loop->first)
						   : minus(loop->first, loop->end);

		places = multiply(places,
				  binary(OP_DIV,
					 binary(OP_MAX, offset_by(span, step - 1), number(pool, 0)),
					 number(pool, step)));
	}
	return places;
}

static struct routine *build_pack(const struct mapping *mapping, struct layout *layout)
{
	struct builder *builder = begin_routine(layout, "pack", ROUTINE_SUPPORT);

	builder->args = new_param(builder, "args");

	struct expr *scalars = new_param(builder, "scalars"), *trips = new_param(builder, "trips");

	for (int i = 0; i < mapping->scalars.count; i++)
		emit_store(builder, offset_by(scalars, 8 * (int64_t)i), mapping->scalars.at[i]);
	for (int i = 0; i < mapping->loop_count; i++)
		emit_store(builder, offset_by(trips, 8 * (int64_t)i),
			   most_trips(mapping->sweep, mapping->loops[i]));
	if (mapping->tape)
		emit_store(builder, offset_by(trips, 8 * (int64_t)STENCIL_PLACES),
			   places_on(mapping->tape));
	return end_routine(builder);
}

static const struct datum *describe_windows(const struct mapping *mapping, struct module *module)
{
	int count = mapping->windows ? mapping->sweep->fields.count : 0;
	struct datum *datum = new_datum(mapping->plan, count * WORDS(stencil_cuda_window));
	struct word *at = datum->words;

	for (int i = 0; i < count; i++, at += WORDS(stencil_cuda_window)) {
		WORD(at, stencil_cuda_window, type)->text = mapping->windows[i].type;
		WORD(at, stencil_cuda_window, reads)->integer = mapping->windows[i].reads;
		for (int axis = 0; axis < STENCIL_AXES; axis++) {
			WORD(at, stencil_cuda_window, low)
			[axis].integer = mapping->windows[i].low[axis];
			WORD(at, stencil_cuda_window, high)
			[axis].integer = mapping->windows[i].high[axis];
		}
	}
	return add_datum(mapping->plan, module, datum);
}

static const struct datum *describe_tracks(const struct mapping *mapping, struct module *module)
{
	int count = mapping->tape ? mapping->tape->terms.count : 0;
	struct datum *datum = new_datum(mapping->plan, count + (count > 0));

	for (int i = 0; i < count; i++)
		datum->words[i].integer = mapping->tape->terms.at[i]->type.bytes;
	return add_datum(mapping->plan, module, datum);
}

static const struct datum *describe_nest(const struct mapping *mapping, struct layout *layout,
					 struct module *module)
{
	struct datum *datum = new_datum(mapping->plan, WORDS(stencil_cuda_nest));
	struct word *at = datum->words;
	struct word *axes = WORD(at, stencil_cuda_nest, axis);
	struct routine *pack = build_pack(mapping, layout);

	push(mapping->plan->arena, module->routines, pack);
	WORD(at, stencil_cuda_nest, name)->text = mapping->name;
	WORD(at, stencil_cuda_nest, pack)->routine = pack;
	WORD(at, stencil_cuda_nest, scalar_words)->integer = mapping->scalars.count;
	WORD(at, stencil_cuda_nest, loop_count)->integer = mapping->loop_count;
	for (int i = 0; i < mapping->loop_count; i++)
		axes[i].integer = cut_axis(mapping->sweep, mapping->loops[i]);
	WORD(at, stencil_cuda_nest, ordered)->integer = mapping->sweep->ordered && !mapping->tape;
	WORD(at, stencil_cuda_nest, tracks)->datum = describe_tracks(mapping, module);
	WORD(at, stencil_cuda_nest, one_point_each)->integer = mapping->one_point_each;
	WORD(at, stencil_cuda_nest, windows)->datum = describe_windows(mapping, module);
	WORD(at, stencil_cuda_nest, dense)->integer = mapping->dense;
	WORD(at, stencil_cuda_nest, double_operations)->integer = mapping->double_operations;
	WORD(at, stencil_cuda_nest, other_operations)->integer = mapping->other_operations;
	WORD(at, stencil_cuda_nest, accesses)->integer = mapping->sweep->accesses.count;
	return add_datum(mapping->plan, module, datum);
}

static void explain_mapping(const struct mapping *mapping, const char *not_streamed)
{
	struct log *log = mapping->plan->region->log;
	const struct sweep *sweep = mapping->sweep;
	const char *loops = NULL, *nest = sweep->fusion && sweep->fusion->sweep == sweep
						  ? "the merged nest"
						  : "it";

	for (int i = 0; i < mapping->loop_count; i++)
		loops = arena_printf(log->arena, "'%s'%s%s", expr_text(mapping->loops[i]->counter),
				     loops ? ", " : "", loops ? loops : "");
	if (loops)
		remark(log, REMARK_DECISION, sweep->nest->where,
		       "on the GPU %s has a thread for each %s", nest, loops);
	else
		remark_briefly(log, sweep->nest->where, "on the GPU %s has one thread", nest);
	if (!not_streamed)
		remark(log, REMARK_DECISION, sweep->nest->where,
		       "on the GPU it can stream through registers with its neighbours; the depth is chosen at run time");
	else if (sweep->nest->time_loop >= 0)
		remark_briefly(log, sweep->nest->where, "on the GPU %s does not stream: %s", nest,
			       not_streamed);
	if (mapping->inexact_call)
		remark_briefly(log, sweep->nest->where,
			       "the GPU's '%s' may round differently from the host's",
			       mapping->inexact_call);
}

static const char *name_for(const struct plan *plan, const struct sweep *sweep, mapping_list others)
{
	int line = plan->region->listing->line_of(sweep->nest->where), repeats = 0;

	each (other, others)
		repeats += plan->region->listing->line_of((*other)->sweep->nest->where) == line;
	return repeats ? arena_printf(plan->arena, "nest_%d_%d", line, repeats + 1)
		       : arena_printf(plan->arena, "nest_%d", line);
}

static void print_nest_struct(FILE *out, const struct mapping *mapping)
{
	const struct sweep *sweep = mapping->sweep;
	struct printer printer = { mapping, mapping->plan->arena, out, name_nest(mapping),
				   .wraps = mapping->plan->pool->wraps };
	int line = mapping->plan->region->listing->line_of(sweep->nest->where);

	if (sweep->fusion && sweep->fusion->sweep == sweep)
		print_line(&printer, "\n// The %d nests from line %d on, as one.",
			   sweep->fusion->member_count, line);
	else
		print_line(&printer, "\n// The nest at line %d.", line);
	open_scope(&printer, "struct %s", mapping->name);
	print_members(&printer);
	fputc('\n', out);
	print_sweep(&printer);
	if (mapping->windows) {
		fputc('\n', out);
		print_stage(&printer);
	}
	close_scope(&printer, ";");
}

static const char *nests_text(const struct plan *plan, mapping_list mappings)
{
	static const char hole[] = "@region@";
	const struct region *region = plan->region;
	const char *at = strstr(cuda_prelude, hole), *slash = strrchr(region->file, '/');
	struct text text;

	open_text(&text);
	fprintf(text.out, "%.*s%s:%d%s", (int)(at - cuda_prelude), cuda_prelude,
		as_comment(plan->arena, slash ? slash + 1 : region->file),
		region->listing->line_of(region->where), at + strlen(hole));
	each (mapping, mappings)
		print_nest_struct(text.out, *mapping);
	return close_text(plan->arena, &text);
}

static const char *sweeps_text(const struct plan *plan, mapping_list mappings)
{
	struct text text;

	open_text(&text);
	fputs("\n// Whether private arrays lie in global memory, rather than in shared memory.\n"
	      "#ifndef USES_SCRATCH\n#define USES_SCRATCH false\n#endif\n",
	      text.out);
	each (mapping, mappings)
		fprintf(text.out,
			"\nextern \"C\" __global__ void __launch_bounds__(256) run_%s(const __grid_constant__ %s nest)\n{\n    nest.sweep<USES_SCRATCH>();\n}\n",
			(*mapping)->name, (*mapping)->name);
	return close_text(plan->arena, &text);
}

/* What the runtime puts before the stream kernel, for a stream of just this stage. */
static void print_example_schedule(FILE *out, const struct mapping *mapping)
{
	const struct sweep *sweep = mapping->sweep;
	const char *buffers = "";

	fprintf(out,
		"\n// An example. At run time these follow from the queued sweeps and the card.\n"
		"#define CELLS_X 2\n#define CELLS_Y 1\n#define WARPS %d\n#define CELL_BYTES 8\n#define UNROLLING 1\n#define RING 1\n#define BUFFERS(X)",
		sweep->phase->rank == STENCIL_AXES ? 16 : 1);
	for (int i = 0; i < sweep->fields.count; i++) {
		const struct stencil_cuda_window *window = &mapping->windows[i];

		if (!window->type)
			continue;
		fprintf(out, " X(buffer_%d, %s, %ld, %ld, %d)", i, window->type,
			(long)window->low[STENCIL_Z], (long)window->high[STENCIL_Z],
			sweep->fields.at[i]->written);
		buffers = arena_printf(mapping->plan->arena, "%s, buffer_%d", buffers, i);
	}
	fprintf(out, "\n#define STAGES(X) X(stage_0, %s, 0, 0%s)\n", mapping->name, buffers);
}

static void dump_text(struct plan *plan, const char *nests, const char *sweeps,
		      const struct mapping *streamed)
{
	FILE *out = open_dump(plan->region, "cu");

	if (!out)
		return;
	fputs(nests, out);
	fputs(sweeps, out);
	if (streamed) {
		print_example_schedule(out, streamed);
		fputs(cuda_stream, out);
	}
	fclose(out);
}

const struct datum *lower_to_cuda(struct plan *plan, nest_list nests, struct module *module)
{
	mapping_list mappings = { 0 };
	const struct mapping *streamed = NULL;

	each (nest, nests) {
		struct mapping *mapping = make(plan->arena, struct mapping);
		struct sweep *sweep = (*nest)->layout->sweep;

		*mapping = (struct mapping){ .plan = plan,
					     .sweep = sweep,
					     .name = name_for(plan, sweep, mappings) };

		const char *obstacle = map_to_threads(mapping);

		if (obstacle) {
			if (nest - nests.at < plan->sweeps.count)
				remark(plan->region->log, REMARK_WARNING, sweep->nest->where,
				       "this loop runs on the CPU, not the GPU: %s", obstacle);
			continue;
		}
		explain_mapping(mapping, map_to_stream(mapping));
		(*nest)->on_device = describe_nest(mapping, (*nest)->layout, module);
		(*nest)->is_inexact_on_device = mapping->inexact_call;
		push(plan->arena, mappings, mapping);
		streamed = streamed || !mapping->windows ? streamed : mapping;
	}

	struct datum *datum = new_datum(plan, WORDS(stencil_cuda_region));
	const char *structs = nests_text(plan, mappings), *kernels = sweeps_text(plan, mappings);

	WORD(datum->words, stencil_cuda_region, nests)->text = structs;
	WORD(datum->words, stencil_cuda_region, sweeps)->text = kernels;
	WORD(datum->words, stencil_cuda_region, stream)->text = streamed ? cuda_stream : NULL;
	WORD(datum->words, stencil_cuda_region, contracts)->integer = plan->region->contracts;
	dump_text(plan, structs, kernels, streamed);
	return add_datum(plan, module, datum);
}
