/* Assignments: of registers, to and from memory, and of whole aggregates. */
#include "exporter.h"

using core::expr;
using core::instr;

const size_t max_copied_scalars = 64;

bool flatten(tree type, int64_t offset, std::vector<scalar> &scalars)
{
	core::type simple;

	if (to_core_type(type, &simple)) {
		scalars.push_back({ offset, simple });
		return scalars.size() <= max_copied_scalars;
	}
	if (TREE_CODE(type) == ARRAY_TYPE || TREE_CODE(type) == COMPLEX_TYPE) {
		int64_t step = int_size_in_bytes(TREE_TYPE(type));

		for (int64_t at = 0; step > 0 && at < int_size_in_bytes(type); at += step)
			if (!flatten(TREE_TYPE(type), offset + at, scalars))
				return false;
		return step > 0;
	}
	for (tree member = TREE_CODE(type) == RECORD_TYPE ? TYPE_FIELDS(type) : NULL_TREE; member;
	     member = DECL_CHAIN(member))
		if (TREE_CODE(member) == FIELD_DECL &&
		    (DECL_BIT_FIELD(member) ||
		     !flatten(TREE_TYPE(member), offset + int_byte_position(member), scalars)))
			return false;
	return TREE_CODE(type) == RECORD_TYPE && !TYPE_REVERSE_STORAGE_ORDER(type);
}

bool is_packed(const scalar &part, tree whole)
{
	unsigned alignment = TYPE_ALIGN_UNIT(to_tree_type(part.type));

	return TYPE_ALIGN_UNIT(whole) < alignment || part.offset % alignment;
}

namespace {
/* The elements of a struct that is only a long array, as std::array is; or else TYPE. */
tree without_wrappers(tree type)
{
	const int64_t longest_cell = 256;
	int64_t bytes = int_size_in_bytes(type);

	for (tree member = TREE_CODE(type) == RECORD_TYPE && bytes > longest_cell
				   ? TYPE_FIELDS(type)
				   : NULL_TREE;
	     member; member = DECL_CHAIN(member))
		if (TREE_CODE(member) == FIELD_DECL &&
		    int_size_in_bytes(TREE_TYPE(member)) == bytes)
			return without_wrappers(strip_array_types(TREE_TYPE(member)));
	return type;
}

/* GCC folds memcpy between arrays into a copy of bytes; the object knows its real elements. */
tree element_of(tree ref)
{
	bool is_view = TREE_CODE(ref) == MEM_REF && TREE_CODE(TREE_OPERAND(ref, 0)) == ADDR_EXPR;

	return strip_array_types(TREE_TYPE(is_view ? TREE_OPERAND(TREE_OPERAND(ref, 0), 0) : ref));
}

/* For p->a.b and p->c[1]: P. */
tree struct_pointer_of(tree ref)
{
	bool is_member = false;

	for (; handled_component_p(ref); ref = TREE_OPERAND(ref, 0)) {
		if (TREE_CODE(ref) == ARRAY_REF &&
		    (TREE_CODE(TREE_OPERAND(ref, 1)) != INTEGER_CST ||
		     array_ref_flexible_size_p(ref)))
			return NULL_TREE;
		is_member = TREE_CODE(ref) == COMPONENT_REF;
	}
	if (!is_member || TREE_CODE(ref) != MEM_REF || !integer_zerop(TREE_OPERAND(ref, 1)))
		return NULL_TREE;

	return is_gimple_reg(TREE_OPERAND(ref, 0)) ? TREE_OPERAND(ref, 0) : NULL_TREE;
}

bool is_this(tree decl)
{
	return DECL_P(decl) && DECL_ARTIFICIAL(decl) && DECL_NAME(decl) &&
	       id_equal(DECL_NAME(decl), "this");
}

bool is_named(tree decl)
{
	return DECL_P(decl) && DECL_NAME(decl) && !DECL_ARTIFICIAL(decl);
}
} // namespace

/* Clauses find arrays by these texts, so a method's members must not pass for another object's. The
   pointer inside a container of the library goes by the container's name.  */
const char *exporter::member_text(tree ref)
{
	if (TREE_CODE(ref) != COMPONENT_REF || !DECL_NAME(TREE_OPERAND(ref, 1)))
		return nullptr;
	if (!callers.empty() && is_library(callers.back()))
		return POINTER_TYPE_P(TREE_TYPE(ref)) ? receiver : nullptr;

	tree whole = TREE_OPERAND(ref, 0),
	     owner = TREE_CODE(whole) == MEM_REF ? TREE_OPERAND(whole, 0) : whole;
	const char *member = IDENTIFIER_POINTER(DECL_NAME(TREE_OPERAND(ref, 1)));

	if (is_this(owner) && !callers.empty() && !(receiver && !strcmp(receiver, "this")))
		return receiver ? core::arena_printf(pool->arena, "%s.%s", receiver, member)
				: member;
	if (!is_named(owner))
		return member;
	return core::arena_printf(pool->arena, "%s%s%s", IDENTIFIER_POINTER(DECL_NAME(owner)),
				  owner == whole ? "." : "->", member);
}

const char *exporter::object_text(tree pointer)
{
	if (TREE_CODE(pointer) == SSA_NAME && gimple_assign_single_p(SSA_NAME_DEF_STMT(pointer)))
		pointer = gimple_assign_rhs1(SSA_NAME_DEF_STMT(pointer));

	tree object = TREE_CODE(pointer) == ADDR_EXPR ? TREE_OPERAND(pointer, 0) : pointer;

	return is_named(object) || is_this(object) ? IDENTIFIER_POINTER(DECL_NAME(object))
						   : member_text(object);
}

/* Loads REF into RESULT, or stores VALUE in it. */
bool exporter::export_access(tree ref, expr *result, expr *value)
{
	core::type type;

	if (TREE_THIS_VOLATILE(ref))
		return false;
	if (!to_core_type(TREE_TYPE(ref), &type))
		return unsupported_type(TREE_TYPE(ref));

	expr *address = address_of(ref);
	tree pointer = struct_pointer_of(ref);
	expr *owner = address && pointer ? leaf_of(pointer) : nullptr;

	if (!address)
		return false;

	instr &access = add_transfer(address, result, value ? core::convert(type, value) : nullptr,
				     core::FENCE_TOUCH);

	access.struct_pointer = owner;
	access.subject = member_text(ref);
	access.name = array_name(ref);
	access.is_packed = get_object_alignment(ref) < TYPE_ALIGN(to_tree_type(type));
	return true;
}

bool exporter::export_copy(expr *to, expr *from, expr *bytes, tree element)
{
	element = without_wrappers(element);

	std::vector<scalar> scalars;
	int64_t size = int_size_in_bytes(element), covered = 0;

	/* Padding must be copied too. */
	if (size > 0 && flatten(element, 0, scalars))
		for (const scalar &part : scalars) {
			if (part.type.kind == core::KIND_POINTER)
				return false;
			covered += part.type.bits == 8 * part.type.bytes ? part.type.bytes : 0;
		}
	if (size <= 0 || covered != size) {
		size = 1;
		scalars = { { 0, core::integer_type(core::KIND_UNSIGNED, 1) } };
	}

	expr *total = core::widen(bytes), *stride = core::number(pool, size),
	     *none = core::number(pool, 0);
	expr *counter = new_variable(core::index_type, NULL_TREE);

	add(core::INSTR_ASSUME).value =
		core::binary(core::OP_EQUAL, core::binary(core::OP_MOD, total, stride), none);
	add_assign(counter, none);

	int head = open_loop();

	for (const scalar &part : scalars) {
		expr *offset = core::offset_by(core::multiply(counter, stride), part.offset);
		expr *value =
			from ? new_variable(part.type, NULL_TREE) : core::zero(pool, part.type);

		if (from)
			add_transfer(core::plus(from, offset), value, nullptr, core::FENCE_FLUSH)
				.is_packed = is_packed(part, element);
		add_transfer(core::plus(to, offset), nullptr, value, core::FENCE_FLUSH).is_packed =
			is_packed(part, element);
	}
	close_loop(head, counter, core::offset_by(counter, 1),
		   core::binary(core::OP_LESS, counter,
				core::binary(core::OP_FLOOR_DIV, total, stride)));
	return true;
}

instr &exporter::add_transfer(expr *address, expr *result, expr *value, core::fence fence)
{
	instr &transfer = add(result ? core::INSTR_LOAD : core::INSTR_STORE);

	transfer.address = address;
	transfer.result = result;
	transfer.value = value;
	transfer.fence = fence;
	return transfer;
}

/* FROM is memory, or an empty constructor, which means zeros. */
bool exporter::export_aggregate(tree to, tree from)
{
	bool zeroes = TREE_CODE(from) == CONSTRUCTOR;
	int64_t bytes = int_size_in_bytes(TREE_TYPE(to));
	bool is_bytes = TREE_CODE(to) == MEM_REF && TREE_CODE(TREE_TYPE(to)) == ARRAY_TYPE;
	std::vector<scalar> scalars;
	std::vector<expr *> values;

	if (TREE_THIS_VOLATILE(to) || TREE_THIS_VOLATILE(from))
		return false;

	expr *target = address_of(to), *source = zeroes ? nullptr : address_of(from);

	if (!target || (!zeroes && !source) || bytes < 0)
		return unsupported("a copy of a variable-sized struct");
	if (is_bytes || !flatten(TREE_TYPE(to), 0, scalars))
		return export_copy(target, source, core::number(pool, bytes), element_of(to)) ||
		       unsupported("a copy of many pointers");
	for (const scalar &part : scalars) {
		values.push_back(zeroes ? core::zero(pool, part.type)
					: new_variable(part.type, NULL_TREE));
		if (!zeroes)
			add_transfer(core::offset_by(source, part.offset), values.back(), nullptr,
				     core::FENCE_TOUCH)
				.is_packed = is_packed(part, TREE_TYPE(from));
	}
	for (size_t i = 0; i < scalars.size(); i++)
		add_transfer(core::offset_by(target, scalars[i].offset), nullptr, values[i],
			     core::FENCE_TOUCH)
			.is_packed = is_packed(scalars[i], TREE_TYPE(to));
	return true;
}

void exporter::name_transfers(int first, const char *to, const char *from)
{
	for (instr *step = listing.instrs.at + first;
	     step < listing.instrs.at + listing.instrs.count; step++)
		if (step->address && !step->name)
			step->name = step->result ? from : to;
}

void exporter::add_volatile(gimple *stmt)
{
	tree to = gimple_assign_lhs(stmt),
	     ref = TREE_THIS_VOLATILE(to) ? to : gimple_assign_rhs1(stmt);
	const char *name = name_in_source(ref).text;

	add_host(stmt, core::REFUSE_VOLATILE, name ? name : "*", core::FENCE_FLUSH);
}

bool exporter::export_assign(gassign *stmt)
{
	tree to = gimple_assign_lhs(stmt), from = gimple_assign_rhs1(stmt);

	if (gimple_clobber_p(stmt)) {
		add(core::INSTR_RELEASE).fence =
			is_gimple_reg(to) ? core::FENCE_NONE : core::FENCE_TOUCH;
		return true;
	}
	pass_name(stmt);
	if (AGGREGATE_TYPE_P(TREE_TYPE(to))) {
		int first = listing.instrs.count;
		bool is_exported = export_aggregate(to, from);

		name_transfers(first, array_name(to), array_name(from));
		return is_exported;
	}
	if (COMPLEX_FLOAT_TYPE_P(TREE_TYPE(to)))
		return export_complex(stmt);
	if (!is_gimple_reg(to)) {
		expr *value = value_of(from);

		return value && export_access(to, nullptr, value);
	}

	expr *variable = value_of(to), *value;

	if (!variable)
		return false;
	if (!gimple_assign_single_p(stmt))
		value = operation(gimple_assign_rhs_code(stmt), TREE_TYPE(to), from,
				  gimple_num_ops(stmt) > 2 ? gimple_assign_rhs2(stmt) : NULL_TREE,
				  gimple_num_ops(stmt) > 3 ? gimple_assign_rhs3(stmt) : NULL_TREE);
	else if (is_gimple_reg(from) || CONSTANT_CLASS_P(from) || TREE_CODE(from) == ADDR_EXPR ||
		 is_complex_part(from))
		value = value_of(from);
	else
		return export_access(from, variable, nullptr);
	if (value)
		add_assign(variable, value);
	return value;
}
