/* A nest as a kernel of its own: a thread for each point, or for each column. */
#include "cuda.h"

#define TEXT(...) arena_printf(printer->arena, __VA_ARGS__)

/* A thread that walks a column has this many loads in flight. */
enum { LOADS_IN_FLIGHT = 32, LONGEST_BATCH = 8 };

static void print_grid(struct printer *printer, const struct field *field, const void *thing)
{
	print_line(printer, "grid<%s, %d, %ld> %s;",
		   is_plain(field) ? stored_type(field->members.at->type) : "char", field->rank,
		   field->private_array ? 0 : (long)pitch_of(field), name_of(printer, thing));
}

static void print_merge(struct printer *printer, carried_list state)
{
	struct pool *pool = printer->mapping->plan->pool;
	bool wraps = printer->wraps;

	/* Sums that are regrouped may overflow on their way. */
	printer->wraps = true;
	open_scope(printer, "INLINE state followed_by(const state &later) const");
	print_line(printer, "state mine = *this;");
	each (item, state) {
		const struct carried *carried = *item;
		struct expr *mine = new_temp(pool, carried->type, NULL, 1),
			    *later = new_temp(pool, carried->type, NULL, 1),
			    *forgets = new_temp(pool, truth_type, NULL, 1);

		if (!carried->merge)
			continue;
		bind_text(printer, mine, name_of(printer, carried));
		bind_text(printer, later, TEXT("later.%s", name_of(printer, carried)));
		if (carried->forgets)
			bind_text(printer, forgets,
				  TEXT("later.%s", name_of(printer, carried->forgets)));
		print_line(printer, "mine.%s = %s;", name_of(printer, carried),
			   text_of(printer, merged(carried, mine, later, forgets)));
	}
	print_line(printer, "return mine;");
	close_scope(printer, "");
	printer->wraps = wraps;
}

void print_members(struct printer *printer)
{
	const struct mapping *mapping = printer->mapping;
	carried_list state = state_of(mapping->sweep);

	print_line(printer, "box<%d> tile;", mapping->sweep->phase->rank);
	each (item, mapping->sweep->fields) {
		const struct field *field = *item;

		print_grid(printer, field,
			   field->private_array ? (const void *)&field->private_array : field);
		if (field->outlives)
			print_grid(printer, field, &field->outlives);
	}
	if (mapping->has_private)
		print_line(printer, "char *scratch;");
	if (state.count) {
		open_scope(printer, "struct state");
		each (carried, state)
			print_line(printer, "alignas(8) %s %s;", cuda_type((*carried)->type),
				   name_of(printer, *carried));
		print_merge(printer, state);
		close_scope(printer, " start[2], *results;");
	}
	each (scalar, mapping->scalars)
		print_line(printer, "alignas(8) %s %s;%s", cuda_type((*scalar)->type),
			   name_of(printer, *scalar),
			   (*scalar)->arg[0]
				   ? TEXT(" // %s", as_comment(printer->arena, expr_text(*scalar)))
				   : "");
}

static const char *tile_iterations(struct printer *printer, const struct loop *loop)
{
	const struct sweep *sweep = printer->mapping->sweep;
	const char *all = iterations_text(printer, loop);
	int d = cut_axis(sweep, loop);

	if (d < 0)
		return all;
	if (sweep->axis[d].mirrored)
		return TEXT("%s.within(1 - tile.high[%d], 1 - tile.low[%d])", all, d, d);

	const char *offset = is_constant(sweep->axis[d].offset, 0)
				     ? ""
				     : TEXT(" - %s", operand_text(printer, sweep->axis[d].offset));

	return TEXT("%s.within(tile.low[%d]%s, tile.high[%d]%s)", all, d, offset, d, offset);
}

static void open_batch(struct printer *printer, const struct loop *loop, const char *all, int size)
{
	print_line(printer, "#pragma unroll");
	open_scope(printer, "for (int level = 0; level < %d; level++)", size);
	print_line(printer, "const i64 %s = batch + level * %ld;", printer->counter[loop->depth],
		   (long)loop->step);
	print_line(printer, "if (!%s.reaches(%s))", all, printer->counter[loop->depth]);
	print_line(printer, "    continue;");
}

/* Few threads fit beside their columns, so each must keep the memory busy by itself. */
static void print_in_batches(struct printer *printer, const struct loop *loop,
			     const char *iterations, load_list loads)
{
	int size = LOADS_IN_FLIGHT / loads.count < LONGEST_BATCH ? LOADS_IN_FLIGHT / loads.count
								 : LONGEST_BATCH;

	const char *all = fresh_name(printer->names, "iterations");

	print_line(printer, "const auto %s = %s;", all, iterations);
	open_scope(printer, "for (const i64 batch : %s.in_batches(%d))", all, size);
	each (load, loads) {
		const char *name = fresh_name(printer->names,
					      TEXT("%s_ahead", name_of(printer, (*load)->field)));

		print_line(printer, "%s %s[%d] = {};", stored_type((*load)->member.type), name,
			   size);
		table_put(printer->arena, &printer->loaded, *load, TEXT("%s[level]", name));
	}
	open_batch(printer, loop, all, size);
	each (load, loads)
		print_line(printer, "%s = %s;", (const char *)table_get(&printer->loaded, *load),
			   grid_element(printer, *load));
	close_scope(printer, "");
	open_batch(printer, loop, all, size);
	print_body(printer, loop);
	close_scope(printer, "");
	close_scope(printer, "");
}

static void print_one_point(struct printer *printer, const struct loop *loop, char along)
{
	const struct sweep *sweep = printer->mapping->sweep;
	int d = cut_axis(sweep, loop);
	struct expr *offset = sweep->axis[d].offset;

	open_scope(printer, "if (thread_%c() < unsigned(tile.high[%d] - tile.low[%d]))", along, d,
		   d);
	print_line(printer, "[[maybe_unused]] const i64 %s = tile.low[%d] + thread_%c()%s;",
		   printer->counter[loop->depth], d, along,
		   is_constant(offset, 0) ? "" : TEXT(" - %s", operand_text(printer, offset)));
	print_body(printer, loop);
	close_scope(printer, "");
}

static void print_loop(struct printer *printer, const struct loop *loop)
{
	const struct mapping *mapping = printer->mapping;

	printer->counter[loop->depth] = name_of(printer, loop->counter);
	for (int i = 0; i < mapping->loop_count && mapping->one_point_each; i++)
		if (mapping->loops[i] == loop) {
			print_one_point(printer, loop, "xyz"[i]);
			return;
		}

	const char *iterations = tile_iterations(printer, loop);
	load_list loads = early_loads(mapping, loop);

	for (int i = 0; i < mapping->loop_count; i++)
		if (mapping->loops[i] == loop) {
			iterations = TEXT("%s.along_%c()", iterations, "xyz"[i]);
			loads.count = 0;
		}
	if (loads.count) {
		print_in_batches(printer, loop, iterations, loads);
		return;
	}
	open_scope(printer, "for (const i64 %s : %s)", printer->counter[loop->depth], iterations);
	print_body(printer, loop);
	close_scope(printer, "");
}

static void declare_locals(struct printer *printer)
{
	const struct sweep *sweep = printer->mapping->sweep;
	stmt_list statements = statements_in(printer->arena, &sweep->nest->top);
	carried_list state = state_of(sweep);
	struct table declared = { 0 };

	each (field, sweep->fields)
		if ((*field)->private_array)
			print_line(printer,
				   "const auto %s = own_copy<%ld, IN_SCRATCH>(%s, scratch);",
				   name_of(printer, *field), (long)pitch_of(*field),
				   name_of(printer, &(*field)->private_array));
	if (state.count && !printer->mapping->tape)
		print_line(
			printer,
			"state mine = block_in_launch() || thread_in_block() ? start[1] : start[0];");
	each (carried, state)
		table_put(printer->arena, &declared, *carried, *carried);
	each (stmt, statements) {
		struct carried *carried = (*stmt)->carried;

		if (carried && (*stmt)->parent->depth && !table_get(&declared, carried)) {
			print_line(printer, "%s %s = 0;", cuda_type(carried->type),
				   name_of(printer, carried));
			table_put(printer->arena, &declared, carried, carried);
		}
	}
}

void print_sweep(struct printer *printer)
{
	const struct sweep *sweep = printer->mapping->sweep;

	printer->print_loop = print_loop;
	printer->part = -1;
	print_line(printer, "template <bool IN_SCRATCH>");
	open_scope(printer, "INLINE void sweep() const");
	declare_locals(printer);
	print_body(printer, &sweep->nest->top);
	if (state_of(sweep).count && !printer->mapping->tape)
		print_line(printer, printer->mapping->loop_count ? "reduce(mine, results);"
								 : "*results = mine;");
	close_scope(printer, "");
	printer->loaded = (struct table){ 0 };
}
