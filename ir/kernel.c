#include "kernel.h"

static void print_block(FILE *out, const block *body, int indent);

static void print_args(FILE *out, const struct code *code)
{
	each (arg, code->args)
		fprintf(out, " (%s)", expr_text(*arg));
	fputc('\n', out);
}

static void print_code(FILE *out, const struct code *code, int indent)
{
	static const char *const tags[] = { "serial", "vector" };

	fprintf(out, "%*s", indent, "");
	if (code->mask)
		fprintf(out, "where %s: ", expr_text(code->mask));
	switch (code->kind) {
	case CODE_SET:
		fprintf(out, "%s = %s\n", expr_text(code->local), expr_text(code->value));
		break;
	case CODE_PIN:
		fprintf(out, "pin %s = %s\n", expr_text(code->local), expr_text(code->value));
		break;
	case CODE_LOAD:
	case CODE_EXTEND:
		fprintf(out, "%s = *(%s)\n", expr_text(code->local), expr_text(code->address));
		break;
	case CODE_STORE:
	case CODE_TRUNCATE:
		fprintf(out, "*(%s) = %s\n", expr_text(code->address), expr_text(code->value));
		break;
	case CODE_STREAM:
		fprintf(out, "stream *(%s) = %s\n", expr_text(code->address),
			expr_text(code->value));
		break;
	case CODE_JOIN:
		fprintf(out, "%s = join", expr_text(code->local));
		print_args(out, code);
		break;
	case CODE_ARRAY:
		fprintf(out, "%s = %ld bytes\n", expr_text(code->local), (long)code->amount);
		break;
	case CODE_IF:
		fprintf(out, "if %s\n", expr_text(code->value));
		break;
	case CODE_FOR:
		fprintf(out, "%s for %s from %s until %s by %ld\n", tags[code->tag],
			expr_text(code->local), expr_text(code->value), expr_text(code->end),
			(long)code->amount);
		break;
	case CODE_PREFETCH:
		fprintf(out, "prefetch %s\n", expr_text(code->address));
		break;
	case CODE_CALL:
		fputs(code->callee, out);
		print_args(out, code);
		break;
	}
	print_block(out, &code->body, indent + 2);
	if (code->otherwise.count)
		fprintf(out, "%*selse\n", indent, "");
	print_block(out, &code->otherwise, indent + 2);
}

static void print_block(FILE *out, const block *body, int indent)
{
	each (code, *body)
		print_code(out, *code, indent);
}

void print_routine(FILE *out, const struct routine *routine)
{
	fputs(routine->name, out);
	each (param, routine->params)
		fprintf(out, " %s", expr_text(*param));
	fputs(routine->is_spare ? " (spare)\n" : "\n", out);
	print_block(out, &routine->body, 2);
}
