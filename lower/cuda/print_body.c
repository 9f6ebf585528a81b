/* A nest's statements as CUDA text. */
#include "cuda.h"

#define TEXT(...) arena_printf(printer->arena, __VA_ARGS__)

const char *grid_element(struct printer *printer, const struct access *access)
{
	const struct field *field = access->field;
	const char *text = name_of(printer, field);

	if (field->outlives) {
		const struct loop *loop = printer->mapping->sweep->nest->outermost;
		struct expr *is_last =
			binary(OP_EQUAL, offset_by(widen(loop->counter), loop->step), loop->end);

		text = TEXT("(%s ? %s : %s)", text_of(printer, is_last),
			    name_of(printer, &field->outlives), text);
	}
	for (int d = 0; d < field->rank; d++) {
		struct expr *subscript = poly_expr(access->subscript[d]);

		text = subscript->op == OP_INTEGER
			       ? TEXT("%s[%ld]", text, (long)subscript->value)
			       : TEXT("%s[%s]", text, text_of(printer, subscript));
	}
	if (is_plain(field))
		return text;
	return TEXT("member<%s>(%s, %ld)", stored_type(access->member.type), text,
		    (long)access->member.offset);
}

const char *iterations_text(struct printer *printer, const struct loop *loop)
{
	const char *first = text_of(printer, loop->first);

	return TEXT("loop<%ld>{%s, %s}", (long)loop->step, first, text_of(printer, loop->end));
}

static const char *element_of(struct printer *printer, const struct access *access)
{
	const char *text = table_get(&printer->loaded, access);

	if (!text && printer->element_text)
		text = printer->element_text(printer, access);
	return text ? text : grid_element(printer, access);
}

static bool is_in_state(const struct printer *printer, const struct carried *carried)
{
	carried_list state = state_of(printer->mapping->sweep);

	each (kept, state)
		if (*kept == carried)
			return true;
	return false;
}

static const char *carried_text(const struct printer *printer, const struct carried *carried)
{
	return TEXT("%s%s", is_in_state(printer, carried) ? "mine." : "",
		    name_of(printer, carried));
}

static const struct access *access_of(const struct printer *printer, const struct stmt *stmt)
{
	return table_get(&printer->mapping->sweep->access_of, stmt);
}

static const char *name_result(struct printer *printer, const struct stmt *stmt)
{
	return fresh_name(printer->names,
			  name_of(printer, stmt->carried ? (const void *)stmt->carried
							 : access_of(printer, stmt)->field));
}

/* The test that the tile holds a part that needs ACCESS; or NULL if it always does. The memory of
   the other parts may not be on the device.  */
static const char *part_test(struct printer *printer, const struct access *access)
{
	const struct sweep *sweep = printer->mapping->sweep;
	const char *any = NULL;

	if (!access || printer->part >= 0 || sweep->parts.count < 2 ||
	    (sweep->inspections.count && access->stmt->result))
		return NULL;
	for (int i = 0; i < sweep->parts.count; i++) {
		const char *test = NULL;

		if (!(access->parts >> i & 1))
			continue;
		for (int d = 0; d < sweep->phase->rank; d++) {
			const struct poly *coordinate = sweep->parts.at[i].coordinate[d];

			if (coordinate && sweep->phase->free_axes >> d & 1)
				test = TEXT("%s%stile.has(%d, %s)", test ? test : "",
					    test ? " && " : "", d,
					    text_of(printer, poly_expr(coordinate)));
		}
		if (!test)
			return NULL;
		any = any ? TEXT("%s || (%s)", any, test) : test;
	}
	return any;
}

static void print_statement(struct printer *printer, const struct stmt *stmt, bool is_declared)
{
	if (stmt->loop) {
		printer->print_loop(printer, stmt->loop);
		return;
	}

	const char *value = stmt->value ? text_of(printer, stmt->value) : NULL;
	const char *place = stmt->carried ? carried_text(printer, stmt->carried)
					  : element_of(printer, access_of(printer, stmt));

	const char *test = part_test(printer, access_of(printer, stmt));

	if (test && stmt->result)
		place = TEXT("%s ? %s : 0", test, place);
	if (!stmt->result) {
		print_line(printer, "%s%s = %s;", test ? TEXT("if (%s) ", test) : "", place, value);
	} else if (is_declared) {
		print_line(printer, "%s = %s;", known_text(printer, stmt->result), place);
	} else {
		bind_text(printer, stmt->result, name_result(printer, stmt));
		print_line(printer, "const %s %s = %s;", cuda_type(stmt->result->type),
			   known_text(printer, stmt->result), place);
	}
}

static bool is_printed(const struct printer *printer, const struct stmt *stmt)
{
	const struct access *access = access_of(printer, stmt);

	if (is_constant(stmt->when, 0))
		return false;
	if (stmt->carried)
		return stmt->parent->depth &&
		       !(printer->mapping->tape && is_in_state(printer, stmt->carried));
	return stmt->loop || (access && (printer->part < 0 || access->parts >> printer->part & 1));
}

/* Neighbours under one condition share its test. A load that is skipped leaves zero. */
static void print_group(struct printer *printer, const struct stmt *const *first,
			const struct stmt *const *end)
{
	bool is_guarded = !is_constant((*first)->when, 1);

	if (is_guarded) {
		const char *test = text_of(printer, (*first)->when);

		for (const struct stmt *const *stmt = first; stmt < end; stmt++)
			if ((*stmt)->result) {
				bind_text(printer, (*stmt)->result, name_result(printer, *stmt));
				print_line(printer, "%s %s = 0;", cuda_type((*stmt)->result->type),
					   known_text(printer, (*stmt)->result));
			}
		open_scope(printer, "if (%s)", test);
	}
	for (const struct stmt *const *stmt = first; stmt < end; stmt++)
		print_statement(printer, *stmt, is_guarded);
	if (is_guarded)
		close_scope(printer, "");
}

/* Where the iteration of LOOP and those around it lies on a tape. */
static const char *place_text(struct printer *printer, const struct loop *loop)
{
	if (!loop->depth)
		return "tape_place{}";

	const char *outer = place_text(printer, loop->stmt->parent);

	return TEXT("%s.within(%s, %s)", outer, iterations_text(printer, loop),
		    printer->counter[loop->depth]);
}

static void print_terms(struct printer *printer, const struct tape *tape)
{
	const char *place = place_text(printer, tape->loop);
	int bytes = 0;

	each (term, tape->terms) {
		const char *value = text_of(printer, *term);

		print_line(printer, "%s.template on_track<%s, %d>(results) = %s;", place,
			   stored_type((*term)->type), bytes, value);
		bytes += (*term)->type.bytes;
	}
}

void print_body(struct printer *printer, const struct loop *loop)
{
	LIST(const struct stmt *) statements = { 0 };

	each (stmt, loop->body)
		if (is_printed(printer, *stmt))
			push(printer->arena, statements, *stmt);
	for (int begin = 0, end = 0; begin < statements.count; begin = end) {
		while (end < statements.count &&
		       statements.at[end]->when == statements.at[begin]->when)
			end++;
		print_group(printer, statements.at + begin, statements.at + end);
	}
	if (printer->mapping->tape && printer->mapping->tape->loop == loop)
		print_terms(printer, printer->mapping->tape);
}
