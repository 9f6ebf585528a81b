/* Puts an offer in the place of a call, with variables, objects and labels of its own. The calls
   that it makes of further files are imported in turn.  */
#include "offer.h"

#include <limits.h>

enum { MAX_DEPTH = 16, MAX_INSTRS = 2 * 20000 };

struct splice {
	const struct importer *importer;
	const struct offer *offer;
	/* The one whose offer makes the call, or NULL. */
	const struct splice *outer;
	struct import *import;
	struct instr like;
	int first_variable, first_label;
	struct expr **objects;
};

static struct expr *translated(const struct splice *splice, const struct expr *e)
{
	const struct listing *listing = splice->importer->listing;

	if (!e)
		return NULL;
	if (e->op == OP_VARIABLE)
		return listing->variables.at[splice->first_variable + e->value].name;
	if (e->op == OP_OBJECT)
		return splice->objects[e->value];
	if (!e->arg[0])
		return leaf(listing->pool, e->op, e->type, e->value, e->name);

	struct expr node = { .op = e->op, .type = e->type, .name = e->name, .value = e->value };

	for (int i = 0; i < MAX_OPERANDS; i++)
		node.arg[i] = translated(splice, e->arg[i]);
	return operation(node);
}

static expr_list all_translated(const struct splice *splice, expr_list list)
{
	expr_list all = { 0 };

	each (e, list)
		push(splice->importer->listing->pool->arena, all, translated(splice, *e));
	return all;
}

static void append(const struct splice *splice, struct instr instr)
{
	struct listing *listing = splice->importer->listing;

	instr.where = splice->like.where;
	instr.site = splice->like.site;
	instr.sequence = splice->like.sequence;
	if (instr.kind == INSTR_LABEL)
		listing->labels.at[instr.label] = listing->instrs.count;
	push(listing->pool->arena, listing->instrs, instr);
}

static void assign_all(const struct splice *splice, expr_list to, expr_list from)
{
	for (int i = 0; i < to.count && i < from.count; i++)
		append(splice, (struct instr){ INSTR_ASSIGN, .result = to.at[i], .is_opaque = true,
					       .value = convert(to.at[i]->type, from.at[i]) });
}

/* A caller passes a char or a short as an int. */
static bool may_receive(expr_list to, expr_list from)
{
	for (int i = 0; i < to.count && i < from.count; i++) {
		struct type wanted = to.at[i]->type, given = from.at[i]->type;

		if (!same_type(wanted, given) &&
		    !(is_integer(wanted) && is_integer(given) && wanted.bits < given.bits))
			return false;
	}
	return to.count == from.count;
}

static bool suits(const struct splice *splice, const struct linkage *call)
{
	const struct offer *offer = splice->offer;
	int depth = 0;

	for (const struct splice *outer = splice->outer; outer; outer = outer->outer)
		if (outer->offer == offer || ++depth == MAX_DEPTH)
			return false;
	return splice->importer->listing->instrs.count - splice->import->begin < MAX_INSTRS &&
	       may_receive(offer->self.args, call->args) &&
	       (!call->results.count || may_receive(call->results, offer->self.results));
}

static struct expr *object_for(const struct splice *splice, int number)
{
	const struct importer *importer = splice->importer;
	struct listing *listing = importer->listing;
	struct object object = splice->offer->listing.objects.at[number];

	if (splice->offer->handles[number] && !object.is_function)
		return importer->object_for(importer->context, splice->offer, number);
	object.address = leaf(listing->pool, OP_OBJECT, pointer_type, listing->objects.count,
			      object.address->name);
	object.first = INT_MAX;
	object.last = -1;
	return push(listing->pool->arena, listing->objects, object)->address;
}

static void add_names(struct splice *splice)
{
	struct listing *listing = splice->importer->listing;
	const struct listing *offered = &splice->offer->listing;
	struct arena *arena = listing->pool->arena;

	splice->first_variable = listing->variables.count;
	splice->first_label = listing->labels.count;
	each (variable, offered->variables) {
		struct expr *name = leaf(listing->pool, OP_VARIABLE, variable->name->type,
					 listing->variables.count, variable->name->name);

		push(arena, listing->variables,
		     (struct variable){ name, variable->temporary, INT_MAX, -1 });
	}
	for (int i = 0; i < offered->labels.count; i++)
		push(arena, listing->labels, -1);
	splice->objects = make_many(arena, struct expr *, offered->objects.count);
	for (int i = 0; i < offered->objects.count; i++)
		splice->objects[i] = object_for(splice, i);
}

static bool splice_call(struct splice splice, const struct linkage *call);

static void splice_instr(const struct splice *splice, const struct instr *offered)
{
	struct instr instr = *offered;

	if (offered->linkage) {
		struct linkage call = *offered->linkage;
		struct splice inner = *splice;

		call.header = splice->offer->file;
		call.args = all_translated(splice, call.args);
		call.results = all_translated(splice, call.results);
		inner.outer = splice;
		if (splice_call(inner, &call))
			return;
	}
	instr.result = translated(splice, instr.result);
	instr.address = translated(splice, instr.address);
	instr.value = translated(splice, instr.value);
	instr.struct_pointer = translated(splice, instr.struct_pointer);
	instr.uses = all_translated(splice, instr.uses);
	instr.label += splice->first_label;
	instr.other_label += splice->first_label;
	instr.linkage = NULL;
	instr.exits = (__typeof__(instr.exits)){ 0 };
	each (label, offered->exits)
		push(splice->importer->listing->pool->arena, instr.exits,
		     *label + splice->first_label);
	append(splice, instr);
}

static bool splice_call(struct splice splice, const struct linkage *call)
{
	const struct offer *offer = splice.offer = splice.importer->find(call);

	if (!offer || !suits(&splice, call))
		return false;
	push(splice.importer->listing->pool->arena, splice.import->offers, offer);
	add_names(&splice);
	/* The host has none of them, so no value may seem to come from before the call. */
	each (variable, offer->listing.variables)
		append(&splice, (struct instr){ INSTR_DECLARE,
						.result = translated(&splice, variable->name) });
	assign_all(&splice, all_translated(&splice, offer->self.args), call->args);
	each (instr, offer->listing.instrs)
		splice_instr(&splice, instr);
	assign_all(&splice, call->results, all_translated(&splice, offer->self.results));
	return true;
}

number_list recorded_objects(struct arena *arena, const struct offer *offer, bool functions)
{
	number_list numbers = { 0 };

	for (int i = 0; i < offer->listing.objects.count; i++)
		if (offer->listing.objects.at[i].symbol &&
		    offer->listing.objects.at[i].is_function == functions)
			push(arena, numbers, i);
	return numbers;
}

bool import_call(const struct importer *importer, const struct linkage *call, struct instr like,
		 struct import *import)
{
	return splice_call((struct splice){ importer, .import = import, .like = like }, call);
}
