/* Before GCC 12, C takes a pragma after `if (x)` for the whole body. So a loop that is such a body
   gets braces with its pragma, and the edited file suits every compiler.  */
#include "suggest.h"

#include <ctype.h>
#include <string.h>

/* A word, a literal or one other character. Comments and directives are no tokens. */
struct lexeme {
	const char *text;
	int length, line, column;
};

typedef LIST(struct lexeme) lexeme_list;

static int length_of(const char *text)
{
	int length = 1;

	if (*text == '"' || *text == '\'') {
		while (text[length] && text[length] != *text)
			length += 1 + (text[length] == '\\' && text[length + 1]);
		return length + (text[length] != 0);
	}
	while ((isalnum((unsigned char)*text) || *text == '_') &&
	       (isalnum((unsigned char)text[length]) || text[length] == '_'))
		length++;
	return length;
}

static lexeme_list split(struct arena *arena, line_list lines)
{
	lexeme_list all = { 0 };
	bool in_comment = false, in_directive = false;

	for (int number = 1; number <= lines.count; number++) {
		const char *line = lines.at[number - 1], *at = line;

		in_directive |= !in_comment && line[strspn(line, " \t")] == '#';
		while (*at && (in_comment || strncmp(at, "//", 2) != 0)) {
			int length = in_comment ? 1 : length_of(at);

			if (!strncmp(at, in_comment ? "*/" : "/*", 2)) {
				in_comment = !in_comment;
				length = 2;
			} else if (!in_comment && !in_directive && !isspace((unsigned char)*at)) {
				push(arena, all,
				     (struct lexeme){ at, length, number, (int)(at - line) + 1 });
			}
			at += length;
		}
		in_directive &= *line && line[strlen(line) - 1] == '\\';
	}
	return all;
}

static bool is(const struct lexeme *token, const char *text)
{
	return (size_t)token->length == strlen(text) && !strncmp(token->text, text, strlen(text));
}

/* The last token of the statement that begins at FIRST, or NULL. A macro may stand for a header. */
static const struct lexeme *last_of_statement(const struct lexeme *first, const struct lexeme *end)
{
	int depth = 0, open_ifs = 0, open_dos = 0;

	for (const struct lexeme *token = first; token < end; token++) {
		depth += strchr("([{", *token->text) ? 1 : strchr(")]}", *token->text) ? -1 : 0;
		if (depth)
			continue;
		open_ifs += is(token, "if");
		open_dos += is(token, "do");
		if (!is(token, ";") && !is(token, "}"))
			continue;
		if (token + 1 < end && open_ifs && is(token + 1, "else"))
			open_ifs--;
		else if (token + 1 < end && open_dos && is(token + 1, "while"))
			open_dos--;
		else
			return token;
	}
	return NULL;
}

static struct position after_token(const char *file, const struct lexeme *token)
{
	return (struct position){ file, token->line, token->column + token->length };
}

bool find_braces(struct arena *arena, line_list lines, struct position pragma,
		 struct position braces[2])
{
	lexeme_list all = split(arena, lines);
	const struct lexeme *first = all.at, *end = all.at + all.count;

	while (first < end && (first->line < pragma.line ||
			       (first->line == pragma.line && first->column < pragma.column)))
		first++;
	if (first == all.at ||
	    !(is(first - 1, ")") || is(first - 1, "else") || is(first - 1, "do")))
		return false;

	const struct lexeme *last = last_of_statement(first, end);

	if (last) {
		braces[0] = after_token(pragma.file, first - 1);
		braces[1] = after_token(pragma.file, last);
	}
	return last;
}
