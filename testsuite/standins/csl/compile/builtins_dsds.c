/* Making and changing DSDs. Their bounds are checked when an operation uses them. */
#include "compiler.h"

static struct value with_cell(struct compiler *c, const struct node *at, struct value dsd,
			      enum dsd_cell cell, struct value value)
{
	if (value.cell)
		dsd.cell = cell_of(c, at, dsd);
	dsd = snapshot(c, at, dsd);
	if (dsd.cell)
		emit_move(c, at, dsd.cell + cell, value);
	else
		dsd.cells[cell] = (uint32_t)value.integer;
	return dsd;
}

static struct value advance(struct compiler *c, const struct node *at, struct value dsd,
			    struct value count, const struct type *element)
{
	struct value offset =
		dsd.cell ? (struct value){ .type = basic(I32), .cell = dsd.cell + DSD_OFFSET }
			 : known(I32, (int32_t)dsd.cells[DSD_OFFSET]);

	if ((!is_integer(element) && !is_float(element)) || element->bytes < 2)
		fail(&at->where, "a DSD cannot hold %s", element->name);
	count = convert(c, at, coerce(at, count, basic(I16)), basic(I32));
	count = operate(c, at, OP_MULTIPLY, count, known(I32, element->bytes / 2));
	return with_cell(c, at, dsd, DSD_OFFSET, operate(c, at, OP_ADD, offset, count));
}

static struct value with_base(struct compiler *c, const struct node *at, struct value dsd,
			      struct value base)
{
	if (!is_pointer(base.type))
		fail(&at->where, "a base address cannot be %s", base.type->name);
	return with_cell(c, at, with_cell(c, at, dsd, DSD_BASE, base), DSD_OFFSET, known(I32, 0));
}

static struct value with_extent(struct compiler *c, const struct node *at, struct value dsd,
				struct value extent)
{
	return with_cell(c, at, dsd, DSD_EXTENT, coerce(at, extent, basic(U16)));
}

/* The element's number with each counter at zero, but the one at POSITION at VALUE. */
static int64_t element_at(struct compiler *c, const struct node *access, size_t position,
			  int64_t value)
{
	struct compiler inner = at_compile_time(c);
	struct type whole = *type_of(c, access->b->a);

	if (whole.kind == POINTER)
		whole = *whole.element;
	for (size_t i = 0; i < access->list.count; i++)
		bind_local(&inner, argument(access, i),
			   known(COMPTIME_INT, i == position ? value : 0));
	/* The bounds are checked when the DSD is used, so only the inner extents count. */
	int64_t element = 0;

	if (access->b->list.count != (whole.kind == ARRAY ? whole.dimensions : 1))
		fail(&access->b->where, "%s cannot take %zu subscripts", whole.name,
		     access->b->list.count);
	for (size_t d = 0; d < access->b->list.count; d++)
		element = element * whole.extents[d] +
			  evaluate_known(&inner, argument(access->b, d), I32).integer;
	return element;
}

struct value evaluate_tensor_access(struct compiler *c, const struct node *node)
{
	size_t count = node->list.count;

	if (node->b->kind != N_INDEX)
		fail(&node->b->where, "a tensor access needs an element of an array");
	if (!count || count > MOST_DIMENSIONS || count != node->a->list.count)
		fail(&node->where,
		     "a tensor access needs an extent for each of one to four counters");

	int64_t offset = element_at(c, node, 0, 0);
	struct value base = is_pointer(type_of(c, node->b->a)) ? evaluate(c, node->b->a)
							       : address_of(c, node->b->a);
	struct field fields[2 + 2 * MOST_DIMENSIONS] = { { "base_address", base },
							 { "offset", known(I32, offset) } };

	for (size_t d = 0; d < count; d++) {
		size_t position = count - 1 - d;
		int64_t stride = element_at(c, node, position, 1) - offset;

		for (int64_t value = 2; value < 4; value++)
			if (element_at(c, node, position, value) != offset + value * stride)
				fail(&node->b->where,
				     "the subscript of a tensor access must be affine");
		fields[2 + 2 * d] =
			(struct field){ "extent", evaluate(c, argument(node->a, position)) };
		fields[3 + 2 * d] = (struct field){ "stride", known(I32, stride) };
	}
	return make_struct(fields, 2 + 2 * count);
}

static struct value with_outer_dimensions(struct compiler *c, const struct node *at,
					  struct value dsd, const struct record *access)
{
	for (size_t i = DSD_STRIDE + 1; i < dsd.type->cells; i += 2) {
		bool exists = i < access->count;

		dsd = with_cell(c, at, dsd, i,
				exists ? coerce(at, access->fields[i].value, basic(U16))
				       : known(U16, 1));
		dsd = with_cell(c, at, dsd, i + 1,
				exists ? access->fields[i + 1].value : known(I32, 0));
	}
	return dsd;
}

static struct value memory_dsd(struct compiler *c, const struct node *at, const struct type *type,
			       const struct record *fields)
{
	const struct value *access = find_field(fields, "tensor_access");

	if (access || type->kind == MEM4D_DSD) {
		allow_fields(at, fields, " tensor_access ");
		fields = coerce(at, *require_field(at, fields, "tensor_access"), basic(STRUCT))
				 .record;
	}
	allow_fields(at, fields, " base_address extent stride offset ");
	if (fields->count > type->cells)
		fail(&at->where, "a mem1d_dsd has one dimension");

	struct value base = *require_field(at, fields, "base_address");
	const struct value *stride = find_field(fields, "stride"),
			   *offset = find_field(fields, "offset");
	struct value dsd = with_base(c, at, zero_value(at, type), base);

	dsd = with_cell(c, at, dsd, DSD_STRIDE,
			stride ? coerce(at, *stride, basic(I8)) : known(I8, 1));
	dsd = with_extent(c, at, dsd, *require_field(at, fields, "extent"));
	dsd = with_outer_dimensions(c, at, dsd, fields);
	return offset ? advance(c, at, dsd, *offset, scalar_of(base.type->element)) : dsd;
}

static bool is_in_memory(const struct type *type)
{
	return type->kind == MEM1D_DSD || type->kind == MEM4D_DSD;
}

static struct value fabric_dsd(struct compiler *c, const struct node *at, const struct type *type,
			       const struct record *fields)
{
	struct value dsd = zero_value(at, type);
	enum type_kind queue = type->kind == FABIN_DSD ? INPUT_QUEUE : OUTPUT_QUEUE;

	allow_fields(at, fields,
		     queue == INPUT_QUEUE ? " extent input_queue fabric_color "
					  : " extent output_queue fabric_color control ");
	if (find_field(fields, "control"))
		dsd.cells[DSD_IS_CONTROL] =
			require_known(at, coerce(at, *find_field(fields, "control"), basic(BOOL)))
				.integer;
	dsd.cells[DSD_QUEUE] =
		usable_queue(c, at, *require_field(at, fields, basic(queue)->name), queue);
	if (queue == OUTPUT_QUEUE && !is_wse3(c))
		dsd.cells[DSD_COLOR] = usable_color(at, *require_field(at, fields, "fabric_color"));
	else if (find_field(fields, "fabric_color"))
		fail(&at->where,
		     "this %s takes its color from @initialize_queue, not .fabric_color",
		     basic(queue)->name);
	return with_extent(c, at, dsd, *require_field(at, fields, "extent"));
}

static struct value get_dsd(struct compiler *c, const struct node *call)
{
	const struct type *type = evaluate_type(c, argument(call, 0));
	const struct record *fields = evaluate_struct(c, argument(call, 1));

	if (!is_dsd(type))
		fail(&call->where, "%s is not a type of DSD", type->name);
	return is_in_memory(type) ? memory_dsd(c, call, type, fields)
				  : fabric_dsd(c, call, type, fields);
}

static struct value increment_dsd_offset(struct compiler *c, const struct node *call)
{
	struct value dsd = evaluate(c, argument(call, 0));
	struct value count = evaluate_as(c, argument(call, 1), basic(I16));

	if (!is_in_memory(dsd.type))
		fail(&call->where, "expected a memory DSD, found %s", dsd.type->name);
	return advance(c, call, dsd, count, evaluate_type(c, argument(call, 2)));
}

static struct value set_dsd_base_addr(struct compiler *c, const struct node *call)
{
	struct value dsd = evaluate_as(c, argument(call, 0), basic(MEM1D_DSD));
	const struct node *base = argument(call, 1);

	return with_base(c, call, dsd,
			 type_of(c, base)->kind == ARRAY ? address_of(c, base) : evaluate(c, base));
}

static struct value set_dsd_length(struct compiler *c, const struct node *call)
{
	struct value dsd = evaluate(c, argument(call, 0));

	if (!is_dsd(dsd.type) || dsd.type->kind == MEM4D_DSD)
		fail(&call->where, "expected a DSD of one dimension, found %s", dsd.type->name);
	return with_extent(c, call, dsd, evaluate_as(c, argument(call, 1), basic(U16)));
}

static struct value set_dsd_stride(struct compiler *c, const struct node *call)
{
	struct value dsd = evaluate_as(c, argument(call, 0), basic(MEM1D_DSD));

	return with_cell(c, call, dsd, DSD_STRIDE, evaluate_as(c, argument(call, 1), basic(I8)));
}

const struct builtin dsd_builtins[] = {
	{ "@get_dsd", get_dsd, 2, 2, ANYWHERE },
	{ "@increment_dsd_offset", increment_dsd_offset, 3, 3, ANYWHERE },
	{ "@set_dsd_base_addr", set_dsd_base_addr, 2, 2, ANYWHERE },
	{ "@set_dsd_length", set_dsd_length, 2, 2, ANYWHERE },
	{ "@set_dsd_stride", set_dsd_stride, 2, 2, ANYWHERE },
	{ 0 },
};
