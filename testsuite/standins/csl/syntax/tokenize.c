#include "syntax.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

static const char *const keywords[] = {
	"and",
	"break",
	"comptime",
	"const",
	"continue",
	"else",
	"fn",
	"for",
	"if",
	"layout",
	"or",
	"param",
	"return",
	"struct",
	"task",
	"var",
	"while",
	/* CSL has these, and the parser refuses them. */
	"align",
	"anytype",
	"enum",
	"export",
	"extern",
	"inline",
	"linksection",
	"noinline",
	"switch",
	"union",
};

/* A symbol comes before its prefixes. */
static const char *const symbols[] = {
	"<<=", ">>=", "<<", ">>", "<=", ">=", "==", "!=", "+=", "-=", "*=", "/=", "%=", "&=",
	"|=",  "^=",  "->", ".*", "+",	"-",  "*",  "/",  "%",	"&",  "|",  "^",  "~",	"!",
	"<",   ">",   "=",  "(",  ")",	"[",  "]",  "{",  "}",	".",  ",",  ":",  ";",
};

static bool is_name_character(char c)
{
	return isalnum((unsigned char)c) || c == '_';
}

/* Each reader returns the end of its token. */
static const char *read_name(struct token *token, const char *start)
{
	const char *end = start + 1;

	while (is_name_character(*end))
		end++;
	token->text = intern(start, end - start);
	token->kind = *start == '@' ? T_BUILTIN : T_NAME;
	for (size_t i = 0; i < COUNT(keywords); i++)
		if (!strcmp(token->text, keywords[i]))
			token->kind = T_SYMBOL;
	return end;
}

static const char *read_number(struct token *token, const char *start)
{
	const char *rest = start + strspn(start, DIGITS);
	int base = !strncmp(start, "0x", 2) ? 16 : !strncmp(start, "0b", 2) ? 2 : 10;
	const char *digits = base == 10 ? start : start + 2;
	char *end;

	errno = 0;
	if ((*rest == '.' && isdigit((unsigned char)rest[1])) || *rest == 'e' || *rest == 'E') {
		token->kind = T_FLOAT;
		token->real = strtod(start, &end);
	} else {
		token->kind = T_INTEGER;
		token->integer = strtoll(digits, &end, base);
	}
	if (errno || !isxdigit((unsigned char)*digits) || is_name_character(*end) || *end == '.')
		fail(&token->where, "malformed number");
	token->text = intern(start, end - start);
	return end;
}

static const char *read_string(struct token *token, const char *start)
{
	static const char escapes[] = "nt\\\"", meanings[] = "\n\t\\\"";
	char *text = allocate(strcspn(start, "\n"));
	size_t length = 0;

	for (start++; *start != '"'; start++) {
		if (!*start || *start == '\n')
			fail(&token->where, "the string does not end");
		if (*start != '\\') {
			text[length++] = *start;
			continue;
		}

		const char *escape = *++start ? strchr(escapes, *start) : NULL;

		if (!escape)
			fail(&token->where, "unknown escape in a string");
		text[length++] = meanings[escape - escapes];
	}
	token->kind = T_STRING;
	token->text = intern(text, length);
	return start + 1;
}

static const char *read_token(struct token *token, const char *start)
{
	if (isdigit((unsigned char)*start))
		return read_number(token, start);
	if (is_name_character(*start) || *start == '@')
		return read_name(token, start);
	if (*start == '"')
		return read_string(token, start);
	for (size_t i = 0; i < COUNT(symbols); i++) {
		size_t length = strlen(symbols[i]);

		if (!strncmp(start, symbols[i], length)) {
			token->kind = T_SYMBOL;
			token->text = intern(start, length);
			return start + length;
		}
	}
	fail(&token->where, "stray '%c'", *start);
}

const struct token *tokenize(const char *file, const char *text)
{
	LIST(struct token) tokens = { 0 };
	const char *line_start = text;
	int line = 1;

	for (;;) {
		struct token token = { .where = { file, line, (int)(text - line_start) + 1 } };

		if (!*text) {
			token.text = "the end of the file";
			APPEND(tokens, token);
			return tokens.items;
		}
		if (*text == '\n') {
			line++;
			line_start = ++text;
		} else if (isspace((unsigned char)*text)) {
			text++;
		} else if (!strncmp(text, "//", 2)) {
			text += strcspn(text, "\n");
		} else {
			text = read_token(&token, text);
			APPEND(tokens, token);
		}
	}
}
