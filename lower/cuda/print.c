/* Lines of CUDA text, and the scopes of its variables. */
#include "cuda.h"

#include <stdarg.h>

struct scope {
	struct scope *outer;
	int depth;
	bool is_closed;
};

struct variable_text {
	const char *text;
	const struct scope *scope;
};

static void print_start(struct printer *printer, const char *format, va_list values)
{
	fprintf(printer->out, "%*s",
		printer->scope && *format != '#' && *format != '\n' ? 4 * printer->scope->depth : 0,
		"");
	vfprintf(printer->out, format, values);
}

void print_line(struct printer *printer, const char *format, ...)
{
	va_list values;

	va_start(values, format);
	print_start(printer, format, values);
	va_end(values);
	fputc('\n', printer->out);
}

void open_scope(struct printer *printer, const char *format, ...)
{
	struct scope *scope = make(printer->arena, struct scope);
	va_list values;

	va_start(values, format);
	print_start(printer, format, values);
	va_end(values);
	fputs(" {\n", printer->out);
	*scope = (struct scope){ printer->scope, printer->scope ? printer->scope->depth + 1 : 1,
				 false };
	printer->scope = scope;
}

void close_scope(struct printer *printer, const char *suffix)
{
	printer->scope->is_closed = true;
	printer->scope = printer->scope->outer;
	print_line(printer, "}%s", suffix);
}

void bind_text(struct printer *printer, struct expr *e, const char *text)
{
	struct variable_text *variable = make(printer->arena, struct variable_text);

	*variable = (struct variable_text){ text, printer->scope };
	table_put(printer->arena, &printer->variables, e, variable);
}

const char *known_text(const struct printer *printer, const struct expr *e)
{
	const struct variable_text *variable = table_get(&printer->variables, e);

	if (table_get(&printer->mapping->is_scalar, e))
		return name_of(printer, e);
	return variable && !variable->scope->is_closed ? variable->text : NULL;
}

const char *name_of(const struct printer *printer, const void *thing)
{
	return table_get(&printer->names->of, thing);
}
