/* Builds `for (i...) a[i] = a[i]`, breaks it in several ways, and asks the verifier. */
#include "ir/region.h"

static void show(const char *name, const struct nest *nest)
{
	const char *fault = verify_nest(nest);

	printf("%s: %s\n", name, fault ? fault : "passes");
}

int main(void)
{
	struct arena *arena = arena_new();
	struct pool *pool = pool_new(arena);
	struct expr *always = truth(pool, true), *value = new_temp(pool, index_type, NULL, 2);
	struct nest nest = { 0 };
	struct loop loop = { .depth = 1,
			     .counter = leaf(pool, OP_COUNTER, index_type, 1, "i"),
			     .first = number(pool, 0),
			     .end = number(pool, 9),
			     .step = 1 };
	struct expr *address = plus(leaf(pool, OP_VARIABLE, pointer_type, 0, "a"), loop.counter);
	struct stmt head = { STMT_LOOP, 0, &nest.top, always, .loop = &loop };
	struct stmt load = { STMT_LOAD, 0, &loop, always, value, address };
	struct stmt store = { STMT_STORE, 0, &loop, always, NULL, address, value };

	loop.stmt = &head;
	push(arena, nest.top.body, &head);
	push(arena, loop.body, &store);
	push(arena, loop.body, &load);
	show("use before definition", &nest);
	loop.body.at[0] = &load;
	loop.body.at[1] = &store;
	show("sound", &nest);
	loop.end = loop.counter;
	show("counter outside", &nest);
	loop.end = loop.first;
	store.parent = &nest.top;
	show("wrong parent", &nest);
}
