/* Where a statement's pragma goes in the text: before the loop's other pragmas, which the compiler
   may not have seen, and outside the conditionals around those.  */
#include "suggest.h"

#include <ctype.h>
#include <string.h>

static const char *skip_blanks(const char *text)
{
	return text + strspn(text, " \t\f\v");
}

/* What follows PREFIX and blanks in TEXT; or NULL, as it is if TEXT is. */
static const char *after(const char *text, const char *prefix)
{
	return text && !strncmp(text, prefix, strlen(prefix)) ? skip_blanks(text + strlen(prefix))
							      : NULL;
}

static bool ends_with(const char *text, const char *suffix)
{
	size_t length = strlen(text);

	while (length && isspace((unsigned char)text[length - 1]))
		length--;
	return length >= strlen(suffix) &&
	       !strncmp(text + length - strlen(suffix), suffix, strlen(suffix));
}

static bool is_loop_pragma(const char *text)
{
	const char *words = after(after(text, "#"), "pragma");

	if (!words)
		words = after(after(after(text, "_Pragma"), "("), "\"");

	const char *omp = after(words, "omp"), *gcc = after(words, "GCC");

	return after(omp, "parallel") || after(omp, "for") || after(omp, "simd") ||
	       after(gcc, "ivdep") || after(gcc, "unroll") || after(gcc, "novector") ||
	       (words && !omp && !gcc);
}

/* The index of the first line of the comment or continued line that ends at LAST. */
static int start_of(line_list lines, int last)
{
	if (ends_with(lines.at[last], "*/"))
		while (last && !strstr(lines.at[last], "/*"))
			last--;
	while (last && ends_with(lines.at[last - 1], "\\"))
		last--;
	return last;
}

static int before_loop_pragmas(line_list lines, int index)
{
	bool has_passed_pragma = false;

	for (int at = index, conditionals = 0; at > 0;) {
		const char *last = lines.at[at - 1];
		const char *text = skip_blanks(lines.at[at = start_of(lines, at - 1)]);
		const char *directive = after(text, "#");

		if (is_loop_pragma(text))
			has_passed_pragma = true;
		else if (after(directive, "endif"))
			conditionals++;
		else if (conditionals && after(directive, "if"))
			conditionals--;
		else if (*text && !after(text, "//") &&
			 !(after(text, "/*") && ends_with(last, "*/")) &&
			 !(conditionals && after(directive, "el")))
			break;
		if (has_passed_pragma && !conditionals) {
			index = at;
			has_passed_pragma = false;
		}
	}
	return index;
}

static bool is_in_word(char c)
{
	return isalnum((unsigned char)c) || c == '_';
}

/* The C front end places a `while` or a `do` at the token after the keyword. */
static void back_to_keyword(line_list lines, struct position *at)
{
	const char *line = lines.at[at->line - 1], *end = line + at->column - 1;
	int number = at->line;

	while (skip_blanks(line) >= end && number > 1) {
		line = lines.at[--number - 1];
		end = line + strcspn(line, "/#");
	}
	while (end > line && isspace((unsigned char)end[-1]))
		end--;

	const char *word = end;

	while (word > line && is_in_word(word[-1]))
		word--;
	if ((end - word == 2 && after(word, "do")) || (end - word == 5 && after(word, "while")))
		*at = (struct position){ at->file, number, (int)(word - line) + 1 };
}

const char *find_insertion(line_list lines, struct position *at)
{
	if (at->line < 1 || at->line > lines.count || at->column < 1 ||
	    (size_t)at->column > strlen(lines.at[at->line - 1]))
		return NULL;
	back_to_keyword(lines, at);

	int index = at->line - 1;
	const char *line = lines.at[index], *word = line + at->column - 1;

	if (is_loop_pragma(skip_blanks(line))) {
		do
			index++;
		while (index < lines.count && (after(skip_blanks(lines.at[index]), "#") ||
					       ends_with(lines.at[index - 1], "\\")));
		index = before_loop_pragmas(lines, index);
		index = index < at->line ? index : at->line - 1;
	} else if (!is_in_word(*word)) {
		return NULL;
	} else if (skip_blanks(line) < word || (index && ends_with(lines.at[index - 1], "\\"))) {
		return "_Pragma(\"stencil\") ";
	} else {
		index = before_loop_pragmas(lines, index);
	}
	*at = (struct position){ at->file, index + 1, 1 };
	return "#pragma stencil\n";
}
