/* The cells that a nest reads around each of its points, and the halos that these add up to. */
#include "analysis/passes.h"
#include "summary.h"

#include <string.h>

static unsigned loops_in(const struct poly *subscript)
{
	return poly_expr(subscript)->varies & ~1U;
}

static void add_load(struct arena *arena, const struct access *anchor, const struct access *load,
		     struct array_use *array)
{
	struct offset offset = { 0 };
	enum pattern pattern = load->neighbour.pattern;

	for (int d = 0, a = 0; d < anchor->field->rank; d++)
		if (loops_in(anchor->subscript[d]))
			offset.along[a++] = load->neighbour.offset[d];
	array->pattern = pattern > array->pattern ? pattern : array->pattern;
	each (known, array->loads)
		if (!memcmp(known, &offset, sizeof offset))
			return;
	if (pattern != PATTERN_IRREGULAR)
		push(arena, array->loads, offset);
}

static struct array_use summarise_array(struct arena *arena, struct array_numbers *numbers,
					const struct sweep *sweep, const struct field *field,
					const struct access *anchor)
{
	struct array_use array = { .name = arena_printf(arena, "%s", field->name),
				   .id = number_array(numbers, field, false),
				   .group = number_array(numbers, field, true),
				   .read = field->read,
				   .written = field->written };
	unsigned nest_loops = 0, loops = 0;

	each (member, field->members)
		array.element_bytes += member->type.bytes;
	each (access, sweep->accesses) {
		if ((*access)->field != field)
			continue;
		for (int d = 0; d < field->rank; d++)
			loops |= loops_in((*access)->subscript[d]);
		if ((*access)->stmt->kind == STMT_LOAD)
			add_load(arena, anchor, *access, &array);
	}
	for (int d = 0; d < anchor->field->rank; d++)
		nest_loops |= loops_in(anchor->subscript[d]);
	array.spans_nest = !(nest_loops & ~loops);
	return array;
}

static bool is_cut(const struct sweep *sweep, const struct loop *loop)
{
	for (int d = 0; d < sweep->phase->rank; d++)
		if (sweep->axis[d].loop == loop)
			return sweep->phase->free_axes >> d & 1;
	return false;
}

struct nest_summary summarise_nest(const struct report *report, struct array_numbers *numbers,
				   const struct sweep *sweep)
{
	const struct access *anchor = anchor_of(sweep, 0);
	struct nest_summary nest = { .at = report->position_of(sweep->nest->where) };

	for (int d = 0; anchor && d < anchor->field->rank; d++) {
		unsigned loops = loops_in(anchor->subscript[d]);

		if (!loops)
			continue;

		const struct loop *innermost =
			loop_at(anchor->stmt->parent, 31 - __builtin_clz(loops));

		nest.cut_axes |= is_cut(sweep, innermost) << nest.axis_count;
		nest.axes[nest.axis_count++] =
			arena_printf(report->arena, "%s", expr_text(innermost->counter));
	}
	each (field, sweep->fields)
		if (anchor && !(*field)->private_array)
			push(report->arena, nest.arrays,
			     summarise_array(report->arena, numbers, sweep, *field, anchor));
	return nest;
}

static struct halo *halo_of(const struct tile_group *group, const struct array_use *array)
{
	each (halo, group->halos)
		if (halo->id == array->id)
			return halo;
	return NULL;
}

/* Widens HALO to hold the cells at OFFSET from those of POINTS. */
static void widen_halo(struct halo *halo, const struct halo *points, struct offset offset)
{
	for (int a = 0; a < MAX_RANK; a++) {
		int64_t below = points->below[a] - offset.along[a],
			above = points->above[a] + offset.along[a];

		halo->below[a] = below > halo->below[a] ? below : halo->below[a];
		halo->above[a] = above > halo->above[a] ? above : halo->above[a];
	}
}

/* From the last nest back: each must compute what later ones need of its results. */
void find_halos(struct arena *arena, struct tile_group *group)
{
	int kept = 0;

	for (int i = group->nests.count - 1; i >= 0; i--) {
		const struct nest_summary *nest = &group->nests.at[i];
		struct halo points = { 0 };

		if (nest->axis_count < group->deepest->axis_count)
			continue;
		each (array, nest->arrays) {
			if (!halo_of(group, array))
				push(arena, group->halos,
				     (struct halo){ array->name, .id = array->id });
			halo_of(group, array)->in_memory |= array->in_memory;
			if (array->written)
				widen_halo(&points, halo_of(group, array), (struct offset){ 0 });
		}
		each (array, nest->arrays)
			each (load, array->loads)
				if (array->spans_nest)
					widen_halo(halo_of(group, array), &points, *load);
	}
	each (halo, group->halos) {
		int64_t layers = 0;

		for (int a = 0; a < MAX_RANK; a++) {
			if (!(group->deepest->cut_axes >> a & 1))
				halo->below[a] = halo->above[a] = 0;
			layers += halo->below[a] + halo->above[a];
		}
		if (layers && halo->in_memory)
			group->halos.at[kept++] = *halo;
	}
	group->halos.count = kept;
}
