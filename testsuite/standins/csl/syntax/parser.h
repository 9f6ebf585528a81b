/* What the parsers of expressions and of statements share. */
#pragma once

#include "syntax.h"

#include <string.h>

struct parser {
	const struct token *next;
};

static inline bool sees(const struct parser *p, const char *symbol)
{
	return p->next->kind == T_SYMBOL && !strcmp(p->next->text, symbol);
}

static inline bool accept(struct parser *p, const char *symbol)
{
	if (!sees(p, symbol))
		return false;
	p->next++;
	return true;
}

static inline _Noreturn void unexpected(const struct parser *p, const char *wanted)
{
	fail(&p->next->where, "expected %s, found '%s'", wanted, p->next->text);
}

static inline void expect(struct parser *p, const char *symbol)
{
	if (!accept(p, symbol))
		unexpected(p, format("'%s'", symbol));
}

static inline const char *expect_name(struct parser *p)
{
	if (p->next->kind != T_NAME)
		unexpected(p, "a name");
	return p->next++->text;
}

/* Makes a node of the next token. */
static inline struct node *take_node(struct parser *p, enum node_kind kind)
{
	const struct token *token = p->next++;
	struct node node = { .kind = kind,
			     .where = token->where,
			     .text = token->text,
			     .integer = token->integer,
			     .real = token->real };

	return duplicate(&node, sizeof node);
}

typedef const struct node *parse_function(struct parser *p);

parse_function parse_expression, parse_type, parse_parenthesized, parse_parameter;

/* Adds items between commas to NODE, up to and including the symbol CLOSE. */
void parse_list(struct parser *p, struct node *node, parse_function *parse_item, const char *close);
