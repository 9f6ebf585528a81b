/* Reads a nest until a pass learns nothing new, and checks its outline. */
#include "reader.h"
#include "skeleton.h"

enum { MAX_PASSES = 40 };

static bool run_pass(struct reader *reader, int begin, int end)
{
	const struct instr *instrs = reader->region->listing->instrs.at;
	struct nest *nest = make(reader->arena, struct nest);
	struct frame top = { .loop = &nest->top,
			     .span = { begin, begin, begin, end },
			     .reach = truth(reader->pool, true),
			     .alive = truth(reader->pool, true) };

	nest->begin = begin;
	nest->end = end;
	for (int at = begin; at < end && !nest->where; at++)
		nest->where = instrs[at].where;
	reader->nest = nest;
	reader->frame = &top;
	reader->state.path = reader->checked = top.alive;
	if (instrs[end - 1].kind == INSTR_STORE)
		reader->point_type = &instrs[end - 1].value->type;

	bool ok = run_instrs(reader, begin, end);

	reader->frame = NULL;
	return ok;
}

/* Outside its one loop, a nest only loads and passes scalars in and out. */
static bool find_outermost(struct reader *reader)
{
	struct nest *nest = reader->nest;
	stmt_list statements = statements_in(reader->arena, &nest->top);

	each (item, nest->top.body) {
		const struct stmt *stmt = *item;
		bool in_place = stmt->kind == STMT_GET	 ? nest->outermost != NULL
				: stmt->kind == STMT_SET ? !nest->outermost && !stmt->value->varies
				: stmt->kind == STMT_STORE ? reader->point_type != NULL
							   : !nest->outermost;

		if (!in_place)
			return refuse(&reader->refusal, REFUSE_OPENMP, stmt->where,
				      "parallel' with more than a 'for");
		nest->outermost = stmt->loop ? stmt->loop : nest->outermost;
	}
	each (stmt, statements)
		if ((*stmt)->loop && (*stmt)->loop->depth > nest->depth)
			nest->depth = (*stmt)->loop->depth;
	each (stmt, nest->top.body)
		each (result, nest->live_outs)
			if ((*stmt)->kind == STMT_LOAD && contains(result->value, (*stmt)->result))
				return refuse(&reader->refusal, REFUSE_NO_SWEEP, nest->where, NULL);
	return nest->outermost || reader->point_type ||
	       refuse(&reader->refusal, REFUSE_NO_SWEEP, nest->where, NULL);
}

static struct expr *variable_of(struct expr *place)
{
	return place->op == OP_CELL ? root_of(poly_of(place->arg[0])) : place;
}

static void find_clauses(struct reader *reader, struct carried *carried, struct expr *place)
{
	for (int at = reader->nest->begin; at < reader->nest->end; at++) {
		const struct instr *instr = &reader->region->listing->instrs.at[at];

		if (instr->kind == INSTR_OPEN)
			each (use, instr->uses)
				if (*use == variable_of(place)) {
					carried->reduced = true;
					carried->in_lanes |= instr->construct == CONSTRUCT_SIMD;
				}
	}
}

static bool hides_private_array(const struct nest *nest, struct expr *address)
{
	struct expr *root = address ? root_of(poly_of(address)) : NULL;

	each (array, nest->private_arrays)
		if (address && root != array->object && contains(address, array->object))
			return true;
	return false;
}

/* Private arrays move to scratch memory, so each address in one must show which it is. */
static bool check_private_arrays(struct reader *reader)
{
	const struct nest *nest = reader->nest;
	stmt_list statements = statements_in(reader->arena, &nest->top);

	each (stmt, statements)
		if (hides_private_array(nest, (*stmt)->address))
			return refuse(&reader->refusal, REFUSE_BASE, (*stmt)->where, NULL);
	each (read, nest->cell_reads)
		if (hides_private_array(nest, read->cell->arg[0]))
			return refuse(&reader->refusal, REFUSE_BASE, nest->where, NULL);
	return true;
}

static bool finish_nest(struct reader *reader)
{
	stmt_list raisers = take_raisers(reader);

	settle_flagged_scalars(reader);
	if (!check_cells(reader) || !find_live_outs(reader) || !find_outermost(reader) ||
	    !check_allocations(reader) || !check_private_arrays(reader) || !check_sharing(reader) ||
	    !check_exceptions(reader, raisers))
		return false;
	each (slot, reader->slots)
		if ((*slot)->carried && !(*slot)->place->varies)
			find_clauses(reader, (*slot)->carried, (*slot)->place);
	if (reader->nest->outermost && !reader->reads_check) {
		settle_last_values(reader->region, reader->nest);
		find_accumulators(reader->region, reader->nest);
	}
	return true;
}

static struct nest *read_passes(struct region *region, struct flow *flow, int begin, int end,
				bool reads_check, struct refusal *refusal)
{
	struct lessons lessons = { 0 };

	for (int pass = 0;; pass++) {
		struct reader reader = { .region = region,
					 .earlier_decisions = region->pool->decisions.count,
					 .flow = flow,
					 .pool = region->pool,
					 .arena = region->pool->arena,
					 .lessons = &lessons,
					 .reads_check = reads_check };
		bool ok = run_pass(&reader, begin, end);

		if (lessons.learned && pass >= MAX_PASSES)
			ok = refuse(&reader.refusal, REFUSE_LIMIT, reader.nest->where,
				    "40 passes over a nest");
		if (!ok && !lessons.learned && lessons.obstacles.count &&
		    lacks_count(&reader.refusal)) {
			lessons = (struct lessons){ .tries_searches = true };
			continue;
		}
		if (!lessons.learned || pass >= MAX_PASSES) {
			ok = ok && finish_nest(&reader);
			*refusal = reader.refusal;
			return ok ? reader.nest : NULL;
		}
		/* Unrolling turns subscripts into constants, so small arrays may now be cells. */
		if (lessons.unrolls_more)
			lessons.arrays = lessons.struct_arrays = (struct table){ 0 };
		lessons.learned = lessons.unrolls_more = false;
	}
}

struct nest *read_nest(struct region *region, struct flow *flow, int begin, int end, bool untiles,
		       struct refusal *refusal)
{
	struct nest *nest = read_passes(region, flow, begin, end, false, refusal);

	if (!nest)
		return NULL;
	nest->may_untile = untiles && untile_nest(region->pool->arena, nest);
	if (!choose_counters(region->pool->arena, nest, refusal))
		return NULL;

	stmt_list statements = statements_in(region->pool->arena, &nest->top);

	each (stmt, statements) {
		if (!checks_data(*stmt))
			continue;

		struct nest *check = read_passes(region, flow, begin, end, true, refusal);

		if (!check || !choose_counters(region->pool->arena, check, refusal))
			return NULL;
		link_check(region, nest, check);
		find_accumulators(region, check);
		break;
	}
	return nest;
}
