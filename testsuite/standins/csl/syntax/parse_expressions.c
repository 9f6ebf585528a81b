#include "parser.h"

enum { COMPARISON = 3 };

static const struct {
	const char *symbol;
	int precedence;
} binary_operators[] = {
	{ "or", 1 },	     { "and", 2 },	   { "==", COMPARISON }, { "!=", COMPARISON },
	{ "<", COMPARISON }, { "<=", COMPARISON }, { ">", COMPARISON },	 { ">=", COMPARISON },
	{ "&", 4 },	     { "|", 4 },	   { "^", 4 },		 { "<<", 5 },
	{ ">>", 5 },	     { "+", 6 },	   { "-", 6 },		 { "*", 7 },
	{ "/", 7 },	     { "%", 7 },
};

void parse_list(struct parser *p, struct node *node, parse_function *parse_item, const char *close)
{
	while (!accept(p, close)) {
		const struct node *item = parse_item(p);

		APPEND(node->list, item);
		if (!accept(p, ",") && !sees(p, close))
			unexpected(p, format("',' or '%s'", close));
	}
}

const struct node *parse_parenthesized(struct parser *p)
{
	expect(p, "(");

	const struct node *inner = parse_expression(p);

	expect(p, ")");
	return inner;
}

static const struct node *parse_name(struct parser *p)
{
	if (p->next->kind != T_NAME)
		unexpected(p, "a name");
	return take_node(p, N_NAME);
}

static const struct node *parse_field(struct parser *p)
{
	struct node *field = allocate(sizeof *field);

	field->kind = N_FIELD;
	field->where = p->next->where;
	if (sees(p, ".") && p->next[1].kind == T_NAME) {
		p->next++;
		field->text = expect_name(p);
		expect(p, "=");
	}
	field->a = parse_expression(p);
	return field;
}

static const struct node *parse_tensor_access(struct parser *p)
{
	struct node *node = take_node(p, N_TENSOR_ACCESS);

	parse_list(p, node, parse_name, "|");
	if (!sees(p, "{"))
		unexpected(p, "'{'");

	struct node *extents = take_node(p, N_BLOCK);

	parse_list(p, extents, parse_expression, "}");
	node->a = extents;
	expect(p, "->");
	node->b = parse_expression(p);
	return node;
}

static const struct node *parse_primary(struct parser *p)
{
	struct node *node;

	switch (p->next->kind) {
	case T_INTEGER:
		return take_node(p, N_INTEGER);
	case T_FLOAT:
		return take_node(p, N_FLOAT);
	case T_STRING:
		return take_node(p, N_STRING);
	case T_NAME:
		return take_node(p, N_NAME);
	case T_BUILTIN:
		node = take_node(p, N_BUILTIN);
		expect(p, "(");
		parse_list(p, node, parse_expression, ")");
		return node;
	default:
		break;
	}
	if (sees(p, "("))
		return parse_parenthesized(p);
	/* The value of the type void. */
	if (sees(p, "{")) {
		node = take_node(p, N_BLOCK);
		expect(p, "}");
		return node;
	}
	if (sees(p, "|"))
		return parse_tensor_access(p);
	if (sees(p, ".")) {
		node = take_node(p, N_STRUCT);
		expect(p, "{");
		parse_list(p, node, parse_field, "}");
		return node;
	}
	if (!sees(p, "if"))
		unexpected(p, "an expression that the simulator knows");
	node = take_node(p, N_IF);
	node->a = parse_parenthesized(p);
	node->b = parse_expression(p);
	if (accept(p, "else"))
		node->c = parse_expression(p);
	return node;
}

static const struct node *parse_postfix(struct parser *p)
{
	const struct node *operand = parse_primary(p);

	for (;;) {
		struct node *node;

		if (sees(p, "(")) {
			node = take_node(p, N_CALL);
			parse_list(p, node, parse_expression, ")");
		} else if (sees(p, "[")) {
			node = take_node(p, N_INDEX);
			parse_list(p, node, parse_expression, "]");
		} else if (sees(p, ".*")) {
			node = take_node(p, N_DEREFERENCE);
		} else if (sees(p, ".")) {
			node = take_node(p, N_MEMBER);
			node->text = expect_name(p);
		} else {
			return operand;
		}
		node->a = operand;
		operand = node;
	}
}

const struct node *parse_type(struct parser *p)
{
	struct node *node;

	if (sees(p, "*")) {
		node = take_node(p, N_POINTER_TYPE);
		/* A write to a constant is caught when it happens. */
		accept(p, "const");
	} else if (sees(p, "struct")) {
		node = take_node(p, N_STRUCT_TYPE);
		expect(p, "{");
		parse_list(p, node, parse_parameter, "}");
		return node;
	} else if (sees(p, "task")) {
		node = take_node(p, N_TASK_TYPE);
		expect(p, "(");
		expect(p, ")");
	} else if (sees(p, "fn")) {
		node = take_node(p, N_FUNCTION_TYPE);
		expect(p, "(");
		parse_list(p, node, parse_type, ")");
	} else if (sees(p, "[")) {
		node = take_node(p, N_MANY_POINTER_TYPE);
		if (!accept(p, "*")) {
			node->kind = N_ARRAY_TYPE;
			parse_list(p, node, parse_expression, "]");
			node->b = parse_type(p);
			return node;
		}
		expect(p, "]");
	} else {
		return parse_postfix(p);
	}
	node->a = parse_type(p);
	return node;
}

static const struct node *parse_prefix(struct parser *p)
{
	struct node *node;

	if (sees(p, "comptime")) {
		node = take_node(p, N_COMPTIME);
		node->a = parse_expression(p);
		return node;
	}
	if (sees(p, "-") || sees(p, "!") || sees(p, "~") || sees(p, "&")) {
		node = take_node(p, sees(p, "&") ? N_ADDRESS : N_UNARY);
		node->a = parse_prefix(p);
		return node;
	}

	const struct node *operand = parse_type(p);
	bool is_array = operand->kind == N_ARRAY_TYPE;

	if ((!is_array && operand->kind != N_NAME) || !sees(p, "{"))
		return operand;
	node = take_node(p, is_array ? N_ARRAY : N_STRUCT);
	node->a = operand;
	parse_list(p, node, is_array ? parse_expression : parse_field, "}");
	return node;
}

/* 0 if no binary operator comes next. */
static int next_precedence(const struct parser *p)
{
	for (size_t i = 0; i < COUNT(binary_operators); i++)
		if (sees(p, binary_operators[i].symbol))
			return binary_operators[i].precedence;
	return 0;
}

static const struct node *parse_binary(struct parser *p, int above)
{
	const struct node *left = parse_prefix(p);

	for (int precedence; (precedence = next_precedence(p)) > above;) {
		struct node *node = take_node(p, N_BINARY);

		node->a = left;
		node->b = parse_binary(p, precedence);
		if (precedence == COMPARISON && next_precedence(p) == COMPARISON)
			fail(&p->next->where, "comparisons cannot be chained");
		left = node;
	}
	return left;
}

const struct node *parse_expression(struct parser *p)
{
	return parse_binary(p, 0);
}
