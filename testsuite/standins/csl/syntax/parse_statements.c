#include "parser.h"

static parse_function parse_statement;

static const struct node *parse_block(struct parser *p)
{
	if (!sees(p, "{"))
		unexpected(p, "'{'");

	struct node *block = take_node(p, N_BLOCK);

	while (!accept(p, "}")) {
		const struct node *statement = parse_statement(p);

		APPEND(block->list, statement);
	}
	return block;
}

static const struct node *parse_variable(struct parser *p)
{
	struct node *node = take_node(p, sees(p, "var")	    ? N_VAR
					 : sees(p, "const") ? N_CONST
							    : N_PARAM);

	node->text = expect_name(p);
	if (accept(p, ":"))
		node->a = parse_type(p);
	if (accept(p, "="))
		node->b = parse_expression(p);
	else if (node->kind == N_CONST || (node->kind == N_VAR && !node->a))
		unexpected(p, "'='");
	expect(p, ";");
	return node;
}

static const struct node *parse_assignment_or_call(struct parser *p)
{
	static const char *const assignments[] = { "=",	 "+=", "-=", "*=",  "/=", "%=",
						   "&=", "|=", "^=", "<<=", ">>=" };
	const struct node *left = parse_expression(p);

	for (size_t i = 0; i < COUNT(assignments); i++) {
		if (!sees(p, assignments[i]))
			continue;

		struct node *node = take_node(p, N_ASSIGN);

		node->text = i ? intern(node->text, strlen(node->text) - 1) : NULL;
		node->a = left;
		node->b = parse_expression(p);
		return node;
	}
	if (left->kind != N_CALL && left->kind != N_BUILTIN)
		unexpected(p, "an assignment or a call");
	return left;
}

static const struct node *parse_body(struct parser *p)
{
	if (sees(p, "var") || sees(p, "const"))
		unexpected(p, "'{'");
	return parse_statement(p);
}

static const struct node *parse_if(struct parser *p)
{
	struct node *node = take_node(p, N_IF);

	node->a = parse_parenthesized(p);
	node->b = parse_body(p);
	if (node->b->kind == N_BLOCK && accept(p, "else"))
		node->c = parse_body(p);
	return node;
}

static const struct node *parse_loop(struct parser *p)
{
	struct node *node = take_node(p, sees(p, "for") ? N_FOR : N_WHILE);

	node->a = parse_parenthesized(p);
	if (node->kind == N_FOR) {
		expect(p, "|");
		node->text = expect_name(p);
		expect(p, "|");
	} else if (accept(p, ":")) {
		expect(p, "(");
		node->c = parse_assignment_or_call(p);
		expect(p, ")");
	}
	node->b = parse_body(p);
	return node;
}

static const struct node *parse_marked_block(struct parser *p, enum node_kind kind)
{
	struct node *node = take_node(p, kind);

	node->a = parse_block(p);
	return node;
}

static const struct node *parse_simple_statement(struct parser *p)
{
	if (sees(p, "break"))
		return take_node(p, N_BREAK);
	if (sees(p, "continue"))
		return take_node(p, N_CONTINUE);
	if (!sees(p, "return"))
		return parse_assignment_or_call(p);

	struct node *node = take_node(p, N_RETURN);

	if (!sees(p, ";"))
		node->a = parse_expression(p);
	return node;
}

static const struct node *parse_statement(struct parser *p)
{
	if (sees(p, "{"))
		return parse_block(p);
	if (sees(p, "var") || sees(p, "const"))
		return parse_variable(p);
	if (sees(p, "if"))
		return parse_if(p);
	if (sees(p, "for") || sees(p, "while"))
		return parse_loop(p);
	if (sees(p, "comptime"))
		return parse_marked_block(p, N_COMPTIME);

	const struct node *statement = parse_simple_statement(p);

	expect(p, ";");
	return statement;
}

const struct node *parse_parameter(struct parser *p)
{
	if (p->next->kind != T_NAME)
		unexpected(p, "a name");

	struct node *node = take_node(p, N_PARAM);

	expect(p, ":");
	node->a = parse_type(p);
	return node;
}

static const struct node *parse_declaration(struct parser *p)
{
	if (sees(p, "var") || sees(p, "const") || sees(p, "param"))
		return parse_variable(p);
	if (sees(p, "comptime"))
		return parse_marked_block(p, N_COMPTIME);
	if (sees(p, "layout"))
		return parse_marked_block(p, N_LAYOUT);
	if (!sees(p, "fn") && !sees(p, "task"))
		unexpected(p, "a declaration that the simulator knows");

	struct node *node = take_node(p, sees(p, "fn") ? N_FUNCTION : N_TASK);

	node->text = expect_name(p);
	expect(p, "(");
	parse_list(p, node, parse_parameter, ")");
	node->a = parse_type(p);
	node->b = parse_block(p);
	return node;
}

const struct node *parse(const struct token *tokens)
{
	struct parser parser = { tokens };
	struct node *file = allocate(sizeof *file);

	file->kind = N_BLOCK;
	file->where = tokens->where;
	while (parser.next->kind != T_END) {
		const struct node *declaration = parse_declaration(&parser);

		APPEND(file->list, declaration);
	}
	return file;
}
