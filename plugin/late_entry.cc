/* A region that has proved too small is not even entered, until one of its nests is large:

       least = region.least_points;
       frame = least ? NULL : stencil_enter(&region);
       ...
       if (least && (n - 2) * (m - 2) < least)
	       the loops as written;
       else
	       if (least) least = 0, frame = stencil_enter_late(&region);
	       submit as usual
       ...
       if (!least) stencil_leave(frame);

   A region of one nest is always entered late, and has a copy of its loops for when it is not. One
   test then leads to all the calls, so GCC can leave the function's prologue to that side.  */
#include "writer.h"

tree write_address(writer &out, const exported &function, const core::expr *e)
{
	if (e->op == core::OP_ADD)
		return out.compute(ptr_type_node, POINTER_PLUS_EXPR,
				   write_address(out, function, e->arg[0]),
				   size_int(e->arg[1]->value));
	if (e->op == core::OP_OBJECT)
		return out.address_of(function.objects[e->value]);
	if (e->op == core::OP_CELL)
		return out.load(ptr_type_node, write_address(out, function, e->arg[0]));
	return out.cast(ptr_type_node, function.variables[e->value]);
}

namespace {
/* Its arithmetic wraps, so no sanitizer objects to a size that the program would not use. */
tree size_type()
{
	return uint64_type_node;
}

tree write_size(writer &out, const exported &function, core::expr *e);

tree write_signed(writer &out, tree_code code, tree a, tree b)
{
	tree type = to_tree_type(core::index_type);

	return out.cast(size_type(), out.compute(type, code, out.cast(type, a), out.cast(type, b)));
}

/* E is as points_for_host gives it. */
tree write_size(writer &out, const exported &function, core::expr *e)
{
	if (e->op == core::OP_INTEGER)
		return build_int_cst(size_type(), e->value);
	if (e->op == core::OP_VARIABLE)
		return out.cast(size_type(), function.variables[e->value]);
	if (e->op == core::OP_CELL)
		return out.cast(size_type(), out.load(to_tree_type(e->type),
						      write_address(out, function, e->arg[0])));

	tree a = write_size(out, function, e->arg[0]);
	tree b = e->arg[1] ? write_size(out, function, e->arg[1]) : NULL_TREE;

	switch (e->op) {
	case core::OP_CONVERT:
		return a;
	case core::OP_ADD:
		return out.compute(size_type(), PLUS_EXPR, a, b);
	case core::OP_SUB:
		return out.compute(size_type(), MINUS_EXPR, a, b);
	case core::OP_MUL:
		return out.compute(size_type(), MULT_EXPR, a, b);
	case core::OP_MIN:
		return write_signed(out, MIN_EXPR, a, b);
	case core::OP_MAX:
		return write_signed(out, MAX_EXPR, a, b);
	default:
		return out.compute(size_type(), TRUNC_DIV_EXPR, a, b);
	}
}

tree load_least(writer &out, const host_frame &host)
{
	return out.load(size_type(), out.address_of(host.descriptor),
			offsetof(core::stencil_region, least_points));
}

/* Gives the parameters new live ranges. Only those cross calls, and so need saved registers. */
void split_live_ranges(writer &out, const exported &function, const core::dispatch &dispatch)
{
	each (input, dispatch.inputs) {
		if (input->leaf->op != core::OP_VARIABLE)
			continue;

		tree variable = function.variables[input->leaf->value], type = TREE_TYPE(variable);

		if (TREE_CODE(variable) == PARM_DECL && is_gimple_reg(variable) &&
		    (POINTER_TYPE_P(type) ? !TYPE_RESTRICT(type) : INTEGRAL_TYPE_P(type)))
			out.pin(variable, variable);
	}
}
} // namespace

bool may_enter_late(const core::region &region, const core::module &module)
{
	each (dispatch, module.dispatches)
		if (!dispatch->points)
			return false;
	each (fence, region.fences)
		if (fence->joins)
			return false;
	return module.dispatches.count && !region.inner_team && !region.outer_team &&
	       region.clauses.target == core::TARGET_ON_CPU && !region.clauses.distribute &&
	       !region.clauses.halos.count && !cfun->calls_setjmp;
}

gimple_seq copy_lone_nest(const exported &function, const core::region &region,
			  const core::module &module)
{
	/* In instructions. Beside more, a prologue costs nothing. */
	const int longest = 200;
	const core::nest &nest = **region.nests.at;
	const auto &first = function.sites[module.dispatches.at->first_site],
		   &last = function.sites[module.dispatches.at->last_site];

	if (module.dispatches.count > 1 || region.fences.count || region.futures.variables.count ||
	    nest.threaded || nest.time_loop >= 0 || nest.end - nest.begin > longest ||
	    first.caller >= 0 || last.caller >= 0 || !optimize || optimize_size)
		return nullptr;
	return copy_statements(first.stmt, last.stmt);
}

void enter_unless_small(writer &out, host_frame &host)
{
	tree address = out.address_of(host.descriptor), done = out.new_label();

	host.least =
		host.small_loops ? out.evaluate(build_one_cst(size_type())) : load_least(out, host);

	tree is_small = unless_entered(out, host);

	/* For a routine's copy, which comes here whatever it has loaded. */
	out.set(host.least, build_zero_cst(size_type()));
	host.frame = out.call("stencil_enter", ptr_type_node, { address });
	out.jump(done);
	out.place(is_small);
	out.set(host.frame, null_pointer_node);
	out.place(done);
}

void always_enter(gcall *entry)
{
	for (gimple *stmt = entry; stmt->prev->next; stmt = stmt->prev)
		if (auto *test = dyn_cast<gcond *>(stmt->prev))
			gimple_cond_make_true(test);
}

tree unless_entered(writer &out, const host_frame &host)
{
	if (!host.least)
		return out.new_label();
	return out.unless(
		out.compute(boolean_type_node, EQ_EXPR, host.least, build_zero_cst(size_type())));
}

tree enter_if_large(writer &out, const host_frame &host, const exported &function,
		    const core::dispatch &dispatch)
{
	if (!host.least)
		return out.new_label();

	tree is_entered = out.unless(host.least);
	tree least = host.small_loops ? load_least(out, host) : host.least;
	tree is_small = out.unless(out.compute(boolean_type_node, GE_EXPR,
					       write_size(out, function, dispatch.points), least));

	if (host.small_loops)
		split_live_ranges(out, function, dispatch);
	out.set(host.least, build_zero_cst(size_type()));
	out.set(host.frame,
		out.call("stencil_enter_late", ptr_type_node, { out.address_of(host.descriptor) }));
	out.place(is_entered);
	return is_small;
}
