/* Fusion by domain, the classic loop fusion: loops with equal bounds become one, from the outside
   in, for as long as every flow, anti and output dependence between them stays in one iteration.

       for (i...) t[i] = f(u[i]);           for (i...) {
       for (i...) v[i] = g(t[i]);     ->        t[i] = f(u[i]);  v[i] = g(t[i]);
					    }  */
#include "draft.h"

/* More streams than this defeat the prefetchers and the registers. */
enum { MAX_ARRAYS = 16, MAX_ACCESSES = 256 };

struct match {
	int depth;
	/* The deepest loops that match, and why the next do not. */
	struct loop *first, *second;
	const char *obstacle;
};

static struct loop *closing_loop(const struct loop *loop)
{
	return loop->body.count ? loop->body.at[loop->body.count - 1]->loop : NULL;
}

static const char *dependence_text(struct arena *arena, const struct access *a,
				   const struct access *b)
{
	return arena_printf(arena, "%s dependence on '%s' links different points",
			    !is_store(a)  ? "an anti"
			    : is_store(b) ? "an output"
					  : "a flow",
			    a->field->name);
}

/* The loop that opens BODY, if what stands before it may move ahead of the stores of EARLIER. */
static struct loop *opening_loop(struct fuser *fuser, const struct loop *body, access_list earlier)
{
	each (stmt, body->body) {
		const struct access *load = table_get(&fuser->access_of, *stmt);

		if ((*stmt)->loop || (*stmt)->kind == STMT_STORE)
			return (*stmt)->loop;
		each (access, earlier)
			if (load && is_store(*access) && !are_apart(*access, load, body->depth + 1))
				return NULL;
	}
	return NULL;
}

static const char *compare_loops(struct fuser *fuser, struct loop *a, struct loop *b,
				 access_list earlier)
{
	access_list later = accesses_in(fuser, b);

	if (a->first != b->first || a->end != b->end || a->step != b->step ||
	    a->stmt->when != b->stmt->when)
		return "their bounds differ";
	each (x, earlier)
		each (y, later)
			if ((is_store(*x) || is_store(*y)) && !are_apart(*x, *y, a->depth) &&
			    shared_axis(*x, *y, a->depth) < 0)
				return dependence_text(fuser->arena, *x, *y);
	/* A parallel row may stream into a sequential one, as that costs no threads. */
	if (is_parallel(fuser, a) != is_parallel(fuser, b) &&
	    (a->depth == 1 || has_inner_loop(a) || has_inner_loop(b)))
		return "a parallel loop would become sequential";
	return NULL;
}

static struct match match_loops(struct fuser *fuser, struct draft *first, struct draft *second)
{
	struct match match = { 0, &first->nest->top, &second->nest->top, NULL };

	for (;;) {
		struct loop *a = closing_loop(match.first);
		access_list earlier = a ? accesses_in(fuser, a) : (access_list){ 0 };
		struct loop *b = a ? opening_loop(fuser, match.second, earlier) : NULL;

		match.obstacle = b ? compare_loops(fuser, a, b, earlier)
				   : "a statement stands between their loops";
		if (match.obstacle)
			return match;
		match = (struct match){ match.depth + 1, a, b, NULL };
	}
}

/* The most parallel loops, one inside another, in LOOP. */
static int parallel_depth(const struct fuser *fuser, const struct loop *loop)
{
	int most = 0;

	each (stmt, loop->body) {
		int depth = (*stmt)->loop ? is_parallel(fuser, (*stmt)->loop) +
						    parallel_depth(fuser, (*stmt)->loop)
					  : 0;

		most = depth > most ? depth : most;
	}
	return most;
}

/* Shared tiles already keep data in the cache. Joining only outer loops must do better: keep it to
   rows, or let a temporary shrink.  */
static const char *weigh(struct fuser *fuser, struct draft *first, struct draft *second,
			 struct match match, bool partly)
{
	access_list a = accesses_in(fuser, &first->nest->top),
		    b = accesses_in(fuser, &second->nest->top);
	int left = parallel_depth(fuser, match.first), right = parallel_depth(fuser, match.second);
	bool whole = !has_inner_loop(match.first) && !has_inner_loop(match.second);
	bool shares = false, frees = false;
	struct table arrays = { 0 };

	each (x, a) {
		table_put(fuser->arena, &arrays, (*x)->field, *x);
	}
	each (y, b) {
		bool shared = table_get(&arrays, (*y)->field);

		shares |= shared;
		frees |=
			shared && !is_store(*y) && is_dead_after(fuser, array_of(*y), second->last);
	}
	each (y, b)
		table_put(fuser->arena, &arrays, (*y)->field, *y);
	if (arrays.count > MAX_ARRAYS || a.count + b.count > MAX_ACCESSES)
		return "one loop would touch too many arrays";
	if (whole ||
	    (shares && !left && !right &&
	     (!first->time_tiled || !has_inner_loop(match.first) || !has_inner_loop(match.second))))
		return NULL;
	if (!shares)
		return "they share no array";
	return partly && !first->time_tiled && (frees || (left < 2 && right < 2)) ? NULL
										  : match.obstacle;
}

static void join(struct fuser *fuser, struct loop *a, struct loop *b, int depth)
{
	struct loop *inner = a->depth < depth ? closing_loop(a) : NULL;

	if (!is_parallel(fuser, b))
		table_put(fuser->arena, &fuser->parallel, a, NULL);
	each (carried, b->carried)
		push(fuser->arena, a->carried, *carried);
	a->body.count -= inner != NULL;
	each (item, b->body) {
		struct stmt *stmt = *item;

		if (stmt->loop && inner) {
			join(fuser, inner, stmt->loop, depth);
			stmt = inner->stmt;
			inner = NULL;
		}
		stmt->parent = a;
		push(fuser->arena, a->body, stmt);
	}
}

const char *fuse_by_domain(struct fuser *fuser, struct draft *first, struct draft *second,
			   bool partly)
{
	struct match match = match_loops(fuser, first, second);
	const char *why = match.depth ? weigh(fuser, first, second, match, partly) : match.obstacle;
	const char *loops = "";

	if (why)
		return why;
	for (int depth = 1; depth <= match.depth; depth++)
		loops = arena_printf(fuser->arena, "%s%s'%s'", loops, depth > 1 ? ", " : "",
				     (const char *)table_get(&fuser->counter_names,
							     loop_at(match.second, depth)));
	join(fuser, &first->nest->top, &second->nest->top, match.depth);
	add_note(fuser, first, second->first,
		 arena_printf(fuser->arena, "fused by domain with the nest at line %d, over %s",
			      line_of_member(fuser, first->first), loops));
	return NULL;
}
