/* `u = v` on std::vector. Between vectors of one size it only copies elements, so it is exported as
   those loops under that assumption. If the assumption fails, the call itself runs.  */
#include "exporter.h"
#include "front_end.h"

using core::expr;

namespace {
tree member_called(tree record, const char *name)
{
	for (tree member = TYPE_FIELDS(record); member; member = DECL_CHAIN(member)) {
		if (TREE_CODE(member) != FIELD_DECL)
			continue;
		if (DECL_NAME(member) && id_equal(DECL_NAME(member), name))
			return member;
		if (TREE_CODE(TREE_TYPE(member)) == RECORD_TYPE && !int_byte_position(member))
			if (tree inner = member_called(TREE_TYPE(member), name))
				return inner;
	}
	return NULL_TREE;
}

/* A number, or an array or a struct of such whose assignment copies bytes. */
bool is_numbers(tree type)
{
	type = strip_array_types(type);
	if (TREE_CODE(type) != RECORD_TYPE)
		return INTEGRAL_TYPE_P(type) || SCALAR_FLOAT_TYPE_P(type);
	for (tree member = TYPE_FIELDS(type); member; member = DECL_CHAIN(member))
		if (TREE_CODE(member) == FIELD_DECL && !is_numbers(TREE_TYPE(member)))
			return false;
	return language().is_plain_data(type);
}

/* The type of the elements, if TYPE is libstdc++'s vector of those or of such vectors. */
tree vector_element(tree type)
{
	type = TYPE_MAIN_VARIANT(type);
	if (TREE_CODE(type) != RECORD_TYPE || !TYPE_IDENTIFIER(type) ||
	    !id_equal(TYPE_IDENTIFIER(type), "vector") || !DECL_P(TYPE_NAME(type)) ||
	    !DECL_IN_SYSTEM_HEADER(TYPE_NAME(type)) ||
	    int_size_in_bytes(type) != INT64_C(3) * core::pointer_type.bytes)
		return NULL_TREE;

	tree start = member_called(type, "_M_start"), finish = member_called(type, "_M_finish");

	if (!start || !finish || !POINTER_TYPE_P(TREE_TYPE(start)) || int_byte_position(start) ||
	    int_byte_position(finish) != core::pointer_type.bytes)
		return NULL_TREE;

	tree element = TREE_TYPE(TREE_TYPE(start));

	return is_numbers(element) || vector_element(element) ? element : NULL_TREE;
}
} // namespace

bool is_vector_of_numbers(tree type)
{
	tree element = vector_element(type);

	return element && is_numbers(element);
}

/* Returns the start of the vector at ADDRESS, and sets its size in BYTES. */
expr *exporter::load_vector(expr *address, const char *name, expr **bytes)
{
	expr *start = new_variable(core::pointer_type, NULL_TREE);
	expr *finish = new_variable(core::pointer_type, NULL_TREE);

	add_transfer(address, start, nullptr, core::FENCE_FLUSH).subject = name;
	add_transfer(core::offset_by(address, core::pointer_type.bytes), finish, nullptr,
		     core::FENCE_FLUSH);
	*bytes = new_variable(core::index_type, NULL_TREE);
	add_assign(*bytes, core::minus(core::widen(finish), core::widen(start)));
	return start;
}

void exporter::export_vector_copy(expr *to, expr *from, tree element, const char *const *names)
{
	expr *room, *bytes;
	expr *target = load_vector(to, names[0], &room);
	expr *source = load_vector(from, names[1], &bytes);

	add(core::INSTR_ASSUME).value = core::binary(core::OP_EQUAL, room, bytes);
	if (!vector_element(element)) {
		export_copy(target, source, bytes, element);
		return;
	}

	const char *const unnamed[] = { nullptr, nullptr };
	expr *stride = core::number(pool, int_size_in_bytes(element));
	expr *row = new_variable(core::index_type, NULL_TREE),
	     *offset = core::multiply(row, stride);

	add_assign(row, core::number(pool, 0));

	int head = open_loop();

	export_vector_copy(core::plus(target, offset), core::plus(source, offset),
			   vector_element(element), unnamed);
	close_loop(
		head, row, core::offset_by(row, 1),
		core::binary(core::OP_LESS, row, core::binary(core::OP_FLOOR_DIV, bytes, stride)));
}

bool exporter::export_vector_assignment(gcall *call)
{
	tree callee = gimple_call_fndecl(call);

	if (!callee || TREE_CODE(TREE_TYPE(callee)) != METHOD_TYPE || !DECL_NAME(callee) ||
	    !id_equal(DECL_NAME(callee), "operator=") || gimple_call_lhs(call) ||
	    gimple_call_num_args(call) != 2)
		return false;

	tree vector = TYPE_METHOD_BASETYPE(TREE_TYPE(callee)), element = vector_element(vector);
	tree param = TREE_VALUE(TREE_CHAIN(TYPE_ARG_TYPES(TREE_TYPE(callee))));
	expr *to = value_of(gimple_call_arg(call, 0)), *from = value_of(gimple_call_arg(call, 1));

	if (!element || !to || !from || TREE_CODE(param) != REFERENCE_TYPE ||
	    TYPE_REF_IS_RVALUE(param) ||
	    TYPE_MAIN_VARIANT(TREE_TYPE(param)) != TYPE_MAIN_VARIANT(vector))
		return false;

	const char *const names[] = { object_text(gimple_call_arg(call, 0)),
				      object_text(gimple_call_arg(call, 1)) };

	int first = listing.instrs.count;

	add_throw();
	export_vector_copy(to, from, element, names);
	name_transfers(first, name_in_source(gimple_call_arg(call, 0)).text,
		       name_in_source(gimple_call_arg(call, 1)).text);
	return true;
}
