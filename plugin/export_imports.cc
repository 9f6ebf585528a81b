/* Calls between files: the listing that a helper offers, and its import in place of a call. Both
   sides divide the operands into scalars, so that no type has to pass between them.  */
#include "exporter.h"

using core::expr;

namespace {
/* An object with a copy constructor is built in its place, whose address is one more argument. */
bool builds_in_place(gcall *call)
{
	return TREE_ADDRESSABLE(gimple_call_return_type(call));
}
} // namespace

bool exporter::read_operand(tree operand, core::expr_list &values)
{
	std::vector<scalar> parts;
	complex_value pair = {};
	bool is_register = is_gimple_reg_type(TREE_TYPE(operand)) && is_gimple_val(operand);

	if (!flatten(TREE_TYPE(operand), 0, parts) || TREE_THIS_VOLATILE(operand))
		return false;
	if (is_register && parts.size() > 1)
		complex_value_of(operand, pair);
	else
		pair[0] = is_register ? value_of(operand) : address_of(operand);
	if (!pair[0])
		return false;
	for (size_t i = 0; i < parts.size(); i++) {
		expr *value = is_register ? pair[i] : new_variable(parts[i].type, NULL_TREE);

		if (!is_register)
			add_transfer(core::offset_by(pair[0], parts[i].offset), value, nullptr,
				     core::FENCE_TOUCH)
				.is_packed = is_packed(parts[i], TREE_TYPE(operand));
		push(pool->arena, values, value);
	}
	return true;
}

bool exporter::make_scalars(tree operand, core::expr_list &variables)
{
	std::vector<scalar> parts;

	if (!flatten(TREE_TYPE(operand), 0, parts) || TREE_THIS_VOLATILE(operand) ||
	    !(is_gimple_reg(operand) ? leaf_of(places_of(operand)[0]) : address_of(operand)))
		return false;
	for (const scalar &part : parts) {
		expr *variable = new_variable(part.type, NULL_TREE);

		push(pool->arena, variables, variable);
	}
	return true;
}

void exporter::write_operand(tree operand, expr *const *values)
{
	std::vector<scalar> parts;

	flatten(TREE_TYPE(operand), 0, parts);
	for (size_t i = 0; i < parts.size(); i++) {
		if (is_gimple_reg(operand)) {
			add_assign(leaf_of(places_of(operand)[i]), values[i]);
			continue;
		}

		core::instr &store =
			add_transfer(core::offset_by(address_of(operand), parts[i].offset), nullptr,
				     values[i], core::FENCE_TOUCH);

		store.is_packed = is_packed(parts[i], TREE_TYPE(operand));
		store.name = array_name(operand);
	}
}

core::linkage *exporter::linkage_of(gcall *call)
{
	if (!region_depth || cleanup_depth || !may_be_imported(call))
		return nullptr;

	tree callee = gimple_call_fndecl(call);
	auto *linkage = make(pool->arena, core::linkage);
	const char *header = DECL_SOURCE_FILE(callee);

	*linkage = {
		symbol_of(callee), callee_name(call), header ? header : main_input_filename, {}, {}
	};
	return linkage;
}

/* On failure it may leave loads behind. */
bool exporter::read_operands(gcall *call, core::linkage &linkage)
{
	tree target = gimple_call_lhs(call);

	if (builds_in_place(call)) {
		expr *place = target && gimple_call_return_slot_opt_p(call) ? address_of(target)
									    : nullptr;

		if (!place)
			return false;
		push(pool->arena, linkage.args, place);
	}
	for (unsigned i = 0; i < gimple_call_num_args(call); i++)
		if (!read_operand(gimple_call_arg(call, i), linkage.args))
			return false;
	return !target || builds_in_place(call) || make_scalars(target, linkage.results);
}

/* A constant's contents hold only where its own offer is checked, so that has it to itself. */
expr *exporter::imported_object(const core::offer &offer, int number)
{
	const core::object &offered = offer.listing.objects.at[number];
	tree handle = static_cast<tree>(offer.handles[number]);
	auto own = result.imports.variables.find(offered.symbol);

	if (!offered.contents && own != result.imports.variables.end())
		return leaf_of(own->second);

	expr *&address = offered.contents ? imported_constants[&offered] : leaves[handle];

	if (!address) {
		core::object object = offered;

		address = object.address = core::leaf(pool, core::OP_OBJECT, core::pointer_type,
						      listing.objects.count, offered.address->name);
		object.first = INT_MAX;
		object.last = -1;
		push(pool->arena, listing.objects, object);
		result.objects.resize(listing.objects.count);
		result.objects.back() = handle;
	}
	return address;
}

bool exporter::import_helper(const core::linkage &linkage)
{
	auto object_for = [](void *self, const core::offer *offer, int number) {
		auto &out = *static_cast<exporter *>(self);

		out.result.objects.resize(out.listing.objects.count);
		return out.imported_object(*offer, number);
	};
	core::importer importer = { &listing, find_offer, object_for, this };
	core::import import = { site, listing.instrs.count, 0, {}, false, {} };
	core::instr like = {};

	like.where = where;
	like.site = site;
	like.sequence = sequence;
	if (!core::import_call(&importer, &linkage, like, &import))
		return false;
	result.variables.resize(listing.variables.count);
	result.objects.resize(listing.objects.count);
	import.end = listing.instrs.count;
	push(pool->arena, listing.imports, import);
	return true;
}

/* Within an offer the call stays, with its operands, for each importer to try. */
bool exporter::export_foreign_call(gcall *call)
{
	core::linkage *linkage = is_offer || is_chosen() ? linkage_of(call) : nullptr;
	int first = listing.instrs.count;

	if (!linkage || !read_operands(call, *linkage) || !(is_offer || import_helper(*linkage))) {
		listing.instrs.count = first;
		return false;
	}
	if (is_offer) {
		leaf_of(gimple_call_fndecl(call));
		add_host_call(call, obstacle_in_call(pool->arena, call), core::FENCE_FLUSH);
		listing.instrs.at[listing.instrs.count - 1].linkage = linkage;
	}
	if (linkage->results.count)
		write_operand(gimple_call_lhs(call), linkage->results.at);
	return true;
}

bool exporter::run_offer(gcall *call, core::linkage &self)
{
	tree target = gimple_call_lhs(call);
	std::vector<tree> inputs;

	is_offer = true;
	region_depth = 1;
	leaf_of(gimple_call_fndecl(call));
	if (builds_in_place(call))
		inputs.push_back(TREE_OPERAND(target, 0));
	else if (target && !is_gimple_reg(target))
		add(core::INSTR_DECLARE).result = leaf_of(target);
	for (unsigned i = 0; i < gimple_call_num_args(call); i++)
		inputs.push_back(gimple_call_arg(call, i));
	for (tree input : inputs) {
		int first = self.args.count;

		if (!make_scalars(input, self.args))
			return false;
		if (!is_gimple_reg(input))
			add(core::INSTR_DECLARE).result = leaf_of(input);
		write_operand(input, self.args.at + first);
	}
	export_sequence(gimple_seq_alloc_with_stmt(call));
	/* The linker could have put another function in the place of each. */
	for (const helper_copy &copy : result.copies)
		if (TREE_PUBLIC(copy.helper) && !DECL_COMDAT(copy.helper) &&
		    !DECL_EXTERNAL(copy.helper) && !DECL_DECLARED_INLINE_P(copy.helper))
			leaf_of(copy.helper);
	return result.sites[0].copy &&
	       (!target || builds_in_place(call) || read_operand(target, self.results));
}

bool export_offer(core::pool *pool, gcall *call, exported &result, core::linkage &self)
{
	return exporter(pool, result).run_offer(call, self);
}
