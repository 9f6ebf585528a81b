/* Rewrites the little of CUDA that the macros of prelude.h cannot express. */
#include "compiler.h"

#include <ctype.h>
#include <string.h>

__asm__(".pushsection .rodata\n"
	"prelude:\n"
	".incbin \"testsuite/standins/cuda/link.h\"\n"
	".incbin \"testsuite/standins/cuda/nvrtc/prelude.h\"\n"
	".byte 0\n"
	".popsection");
extern const char prelude[] __attribute__((visibility("hidden")));

struct piece {
	const char *start;
	int length;
};

static bool is_in_name(char c)
{
	return isalnum((unsigned char)c) || c == '_';
}

static const char *skip_space(const char *at)
{
	while (isspace((unsigned char)*at))
		at++;
	return at;
}

/* Moves *AT past PHRASE, in which a space stands for any white space, if that comes next. */
static bool accept(const char **at, const char *phrase)
{
	const char *text = *at;

	for (; *phrase; phrase++)
		if (*phrase == ' ')
			text = skip_space(text);
		else if (*text++ != *phrase)
			return false;
	if (is_in_name(phrase[-1]) && is_in_name(*text))
		return false;
	*at = text;
	return true;
}

static struct piece read_name(const char **at)
{
	const char *start = *at = skip_space(*at);

	while (is_in_name(**at))
		++*at;
	return (struct piece){ start, *at - start };
}

/* With the parentheses; empty if there are none. */
static struct piece read_parenthesised(const char **at)
{
	const char *start = skip_space(*at), *end = start;
	int depth = 0;

	do {
		depth += (*end == '(') - (*end == ')');
	} while (depth > 0 && *++end);
	if (depth || end == start)
		return (struct piece){ start, 0 };
	*at = end + 1;
	return (struct piece){ start, *at - start };
}

/* If a kernel is defined at AT, declares it and describes it to the driver. That happens in
   place, so that conditionals and macros apply to the description as they do to the kernel. */
static bool describe_kernel(FILE *out, const char *at)
{
	struct piece bounds = { "(1024)", strlen("(1024)") };

	if (!accept(&at, "extern \"C\" __global__ void"))
		return false;
	if (accept(&at, " __launch_bounds__"))
		bounds = read_parenthesised(&at);

	struct piece name = read_name(&at), parameters = read_parenthesised(&at);

	if (!name.length || !parameters.length || accept(&at, " ;"))
		return false;
	fprintf(out, "extern \"C\" void %.*s%.*s; __STANDIN_DESCRIBE(%.*s, %.*s);\n", name.length,
		name.start, parameters.length, parameters.start, name.length, name.start,
		bounds.length, bounds.start);
	return true;
}

static int count_lines(const char *start, const char *end)
{
	int lines = 0;

	for (; start < end; start++)
		lines += *start == '\n';
	return lines;
}

/* Writes what the text at AT becomes, up to the result. */
static const char *translate_token(FILE *out, const char *at)
{
	const char *end = at;

	if (accept(&end, "extern __shared__ __align__ ( 16 ) char shared_memory [ ]")) {
		/* The sanitizer would not check an array that it can name. */
		fputs("extern char (&shared_memory)[] asm(\"__standin_dynamic_shared\")", out);
	} else if (accept(&end, "static __shared__")) {
		fputs("__shared__", out);
	} else {
		for (end = at + 1; is_in_name(*at) && is_in_name(*end);)
			end++;
		fwrite(at, 1, end - at, out);
		return end;
	}
	for (int lines = count_lines(at, end); lines; lines--)
		fputc('\n', out);
	return end;
}

void translate(FILE *out, const struct _nvrtcProgram *program)
{
	const char *text = program->text;

	fprintf(out, "#line 1 \"prelude\"\n%s#line 1 \"", prelude);
	for (const char *c = program->name; *c; c++)
		fprintf(out, "\\%03o", (unsigned char)*c);
	fputs("\"\n", out);
	for (const char *at = text; *at; at = translate_token(out, at))
		if ((at == text || at[-1] == '\n') && describe_kernel(out, at))
			fprintf(out, "#line %d\n", 1 + count_lines(text, at));
	fputc('\n', out);
}
