/* Tokens and the syntax tree. Every text is interned. */
#pragma once

#include "../support.h"

enum token_kind { T_END, T_NAME, T_BUILTIN, T_INTEGER, T_FLOAT, T_STRING, T_SYMBOL };

/* A keyword is a T_SYMBOL. */
struct token {
	enum token_kind kind;
	struct where where;
	const char *text;
	int64_t integer;
	double real;
};

/* Types are expressions. Parts in brackets may be null. */
enum node_kind {
	N_INTEGER,
	N_FLOAT,
	N_STRING,
	N_NAME,
	N_UNARY,	     /* text a */
	N_BINARY,	     /* a text b */
	N_ADDRESS,	     /* &a */
	N_DEREFERENCE,	     /* a.* */
	N_MEMBER,	     /* a.text */
	N_INDEX,	     /* a[list] */
	N_CALL,		     /* a(list) */
	N_BUILTIN,	     /* text(list) */
	N_STRUCT,	     /* .{ list }, or a{ list } */
	N_FIELD,	     /* [.text =] a */
	N_ARRAY,	     /* a { list } */
	N_TENSOR_ACCESS,     /* |list|{a's list} -> b */
	N_ARRAY_TYPE,	     /* [list]b */
	N_POINTER_TYPE,	     /* *a */
	N_MANY_POINTER_TYPE, /* [*]a */
	N_FUNCTION_TYPE,     /* fn(list) a */
	N_STRUCT_TYPE,	     /* struct { list } */
	N_TASK_TYPE,	     /* task() a */
	N_IF,		     /* if (a) b [else c] */
	N_COMPTIME,	     /* comptime a */

	N_BLOCK,  /* { list } */
	N_ASSIGN, /* a [text]= b */
	N_WHILE,  /* while (a) [: (c)] b */
	N_FOR,	  /* for (a) |text| b */
	N_RETURN, /* return [a] */
	N_BREAK,
	N_CONTINUE,

	N_PARAM,    /* param text [: a] [= b], or a function's parameter */
	N_CONST,    /* const text [: a] = b */
	N_VAR,	    /* var text [: a] [= b] */
	N_FUNCTION, /* fn text(list) a b */
	N_TASK,	    /* task text(list) a b */
	N_LAYOUT,   /* layout a */
};

struct node {
	enum node_kind kind;
	struct where where;
	const char *text;
	int64_t integer;
	double real;
	const struct node *a, *b, *c;
	LIST(const struct node *) list;
};

/* The last token is a T_END. */
const struct token *tokenize(const char *file, const char *text);

/* Returns a block of the file's declarations. */
const struct node *parse(const struct token *tokens);
