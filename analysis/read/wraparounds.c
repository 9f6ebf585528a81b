/* Wrap-around variables: scalars that only hand a value on to the next iteration. That iteration
   computes the value again, so nothing is carried.

       left = flux(0);                              for (j = 0; j < n; j++)
       for (j = 0; j < n; j++) {                        v[j] = flux(j + 1) - flux(j);
	   right = flux(j + 1);              ->
	   v[j] = right - left;
	   left = right;
       }

   Where the first value is not what an earlier iteration would have left, the first iteration
   selects it. Loads are repeated only from arrays that the nest does not write.  */
#include "reader.h"

#include <string.h>

enum { MAX_REPEATED = 400, MAX_COMPARED = 4000 };

struct repeater {
	struct reader *reader;
	struct loop *loop;
	/* When the loop runs, within the outer loop and within the nest. */
	struct expr *when, *reach;
	/* From the phis to their forms; and from this iteration to the one before. */
	struct table forms, earlier;
	/* The new loads, which come before the loop's body. */
	stmt_list loads;
	int work;
	/* From this iteration to the first; and the new loads that the source makes before that. */
	struct table at_first, made_at_first;
	/* What a match with the first value takes for granted. */
	const struct poly *fits;
};

static bool may_repeat(struct reader *reader, struct expr *e)
{
	const struct region *region = reader->region;

	if (e->op == OP_CALL)
		return !strncmp(e->name, "sqrt", strlen("sqrt")) && !region->keeps_errno &&
		       !region->keeps_flags;
	return e->type.kind != KIND_REAL || !region->keeps_flags;
}

static struct expr *earlier(struct repeater *repeater, struct expr *e);

static struct expr *repeat_load(struct repeater *repeater, const struct stmt *load)
{
	struct reader *reader = repeater->reader;
	struct stmt *copy = make(reader->arena, struct stmt);
	struct expr *address = substitute(load->address, &repeater->forms);

	if (load->result->type.kind != KIND_POINTER && !keep_unwritten(reader, address))
		return NULL;
	*copy = *load;
	copy->address = earlier(repeater, address);
	copy->when = earlier(repeater, substitute(load->when, &repeater->forms));
	if (!copy->address || !copy->when)
		return NULL;
	copy->address = simplify_address(copy->address);
	copy->result = new_temp(reader->pool, load->result->type, NULL, load->result->varies);
	copy->is_repeated = true;
	table_put(reader->arena, &reader->load_of, copy->result, copy);
	push(reader->arena, repeater->loads, copy);
	return copy->result;
}

/* What E was in the iteration before, or NULL. */
static struct expr *earlier(struct repeater *repeater, struct expr *e)
{
	struct reader *reader = repeater->reader;
	struct expr *result = table_get(&repeater->earlier, e), *args[MAX_OPERANDS] = { 0 };
	const struct stmt *load = table_get(&reader->load_of, e);

	if (result || !varies_at(e, repeater->loop->depth))
		return result ? result : e;
	if (++repeater->work > MAX_REPEATED || !may_repeat(reader, e) || (!load && !e->arg[0]))
		return NULL;
	for (int i = 0; i < MAX_OPERANDS && e->arg[i]; i++)
		if (!(args[i] = earlier(repeater, e->arg[i])))
			return NULL;
	result = load ? repeat_load(repeater, load) : rebuild(e, args);
	table_put(reader->arena, &repeater->earlier, e, result);
	return result;
}

static bool starts_as(struct repeater *repeater, struct expr *e, struct expr *first);

/* The same for indices and addresses, which may be spelled in other ways. */
static bool has_same_poly(struct repeater *repeater, struct expr *e, struct expr *first)
{
	const struct poly *a = poly_of(substitute(e, &repeater->at_first)), *b = poly_of(first);
	struct expr *row = root_of(a), *first_row = root_of(b);
	const struct poly *gap = poly_add(a, b, -1);

	if (row && first_row && row != first_row && table_get(&repeater->reader->load_of, row) &&
	    starts_as(repeater, row, first_row))
		gap = poly_add(poly_add(gap, poly_of(row), -1), poly_of(first_row), 1);
	if (gap->terms.count)
		return false;
	repeater->fits = poly_add(repeater->fits, gap, 1);
	return true;
}

/* Whether the source makes LOAD, which precedes the loop, whenever it runs the loop. */
static bool is_made(const struct repeater *repeater, const struct stmt *load)
{
	return is_constant(load->when, 1) || (load->parent->depth + 1 == repeater->loop->depth &&
					      implies(repeater->when, load->when));
}

/* Whether E, in the first iteration, is FIRST, and loads nothing that the source has not. */
static bool starts_as(struct repeater *repeater, struct expr *e, struct expr *first)
{
	const struct table *load_of = &repeater->reader->load_of;
	const struct stmt *load = table_get(load_of, e), *first_load = table_get(load_of, first);

	if (!e || !first || e == first)
		return e == first;
	if (++repeater->work > MAX_COMPARED || !same_type(e->type, first->type))
		return false;
	if (load) {
		bool is_same =
			varies_at(e, repeater->loop->depth) && is_constant(load->when, 1) &&
			(first_load ? is_made(repeater, first_load)
				    : first->op == OP_CELL &&
					      implies(repeater->reach,
						      slot_for(repeater->reader, first)->guard)) &&
			has_same_poly(repeater, load->address,
				      first_load ? first_load->address : first->arg[0]);

		if (is_same)
			table_put(e->pool->arena, &repeater->made_at_first, e, e);
		return is_same;
	}
	if (e->arg[0] && e->op == first->op && e->value == first->value &&
	    starts_as(repeater, e->arg[0], first->arg[0]) &&
	    starts_as(repeater, e->arg[1], first->arg[1]) &&
	    starts_as(repeater, e->arg[2], first->arg[2]))
		return true;
	return e->type.kind != KIND_REAL && has_same_poly(repeater, e, first);
}

/* A choice between the addresses of two rows would hide both. FORM therefore leaps by whole rows in
   the first iteration, as on a torus; or else is assumed to start at FIRST. NULL if it is no row.
 */
static struct expr *row_form(struct repeater *repeater, struct expr *form, struct expr *first)
{
	struct loop *loop = repeater->loop;
	struct pool *pool = form->pool;
	const struct poly *stride = coefficient_of(poly_of(form), loop->counter), *rest;
	struct expr *start = substitute(form, &repeater->at_first);

	if (repeater->loads.count || !is_row_stride(stride) || first->varies || start->varies)
		return NULL;

	const struct poly *gap = poly_add(index_poly(first), index_poly(start), -1);
	struct expr *leap = poly_expr(poly_divide(gap, stride, &rest));
	struct expr *move = multiply(
		choose(binary(OP_EQUAL, widen(loop->counter), loop->first), leap, number(pool, 0)),
		poly_expr(stride));

	add_stmt_to(repeater->reader, loop,
		    (struct stmt){ STMT_ASSUME,
				   .value = binary(OP_EQUAL, widen(first),
						   plus(widen(start),
							multiply(leap, poly_expr(stride)))) });
	return form->type.kind == KIND_POINTER ? plus(form, move)
					       : convert(form->type, plus(widen(form), move));
}

static struct expr *form_of(struct reader *reader, struct frame *frame, const struct phi *phi,
			    stmt_list *loads)
{
	struct loop *loop = frame->loop;
	struct expr *counter = loop->counter, *index = widen(counter);
	struct expr *is_first = binary(OP_EQUAL, index, loop->first);
	struct repeater repeater = { .reader = reader,
				     .loop = loop,
				     .when = frame->when,
				     .reach = frame->reach,
				     .fits = poly_constant(reader->pool, 0) };

	each (other, frame->phis)
		table_put(reader->arena, &repeater.forms, (*other)->symbol, (*other)->form);
	table_put(reader->arena, &repeater.earlier, counter,
		  minus(counter, integer(reader->pool, counter->type, loop->step)));
	table_put(reader->arena, &repeater.earlier, index, offset_by(index, -loop->step));
	table_put(reader->arena, &repeater.at_first, counter, convert(counter->type, loop->first));
	table_put(reader->arena, &repeater.at_first, index, loop->first);

	struct expr *form = earlier(&repeater, substitute(phi->next, &repeater.forms));

	if (!form)
		return NULL;

	bool starts_alike = starts_as(&repeater, form, phi->first);

	each (load, repeater.loads) {
		if (!starts_alike || !table_get(&repeater.made_at_first, (*load)->result))
			(*load)->when = both(negation(is_first), (*load)->when);
		push(reader->arena, *loads, *load);
	}
	if (!starts_alike) {
		struct expr *row = row_form(&repeater, form, phi->first);

		return row ? row : choose(is_first, phi->first, form);
	}
	assume_exact(reader, loop, NULL, repeater.fits);
	return form;
}

/* All that the stores and the inner loops' bounds depend on. */
static struct table inputs_of_stores(struct reader *reader, const struct loop *loop)
{
	stmt_list statements = statements_in(reader->arena, loop);
	struct table seen = { 0 };
	expr_list nodes = { 0 };

	each (stmt, statements)
		if ((*stmt)->kind == STMT_STORE || (*stmt)->loop)
			collect_stmt(*stmt, &seen, &nodes);
	for (int i = 0; i < nodes.count; i++) {
		struct expr *e = nodes.at[i];
		const struct stmt *load = e->op == OP_TEMP ? table_get(&reader->load_of, e) : NULL;
		const struct phi *phi = e->op == OP_TEMP ? table_get(&reader->phi_of, e) : NULL;

		if (load) {
			collect_stmt(load, &seen, &nodes);
		} else if (phi && phi->again) {
			collect(phi->enter->value, &seen, &nodes);
			collect(phi->again->value, &seen, &nodes);
		} else if (phi) {
			collect(phi->next, &seen, &nodes);
		}
	}
	return seen;
}

void find_wraparounds(struct reader *reader, struct frame *frame)
{
	if (frame->search || frame->is_shared)
		return;

	struct table needed = inputs_of_stores(reader, frame->loop);
	stmt_list body = { 0 };
	bool keeps_order = true;

	/* One may hand on what another has been handed. */
	for (bool found = true; found && keeps_order;) {
		found = keeps_order = false;
		each (item, frame->phis) {
			struct phi *phi = *item;

			if (phi->form || !table_get(&needed, phi->symbol))
				continue;
			phi->form = flip_flop_form(reader, frame, phi);
			phi->form = phi->form ? phi->form : form_of(reader, frame, phi, &body);
			found |= phi->form != NULL;
			keeps_order |= !phi->form;
		}
	}
	/* Beside a true recurrence, the work would be repeated for nothing. */
	each (phi, frame->phis)
		if (keeps_order && (*phi)->symbol->type.kind == KIND_REAL &&
		    (*phi)->next != (*phi)->symbol)
			(*phi)->form = NULL;
	each (stmt, frame->loop->body)
		push(reader->arena, body, *stmt);
	frame->loop->body = body;
}
