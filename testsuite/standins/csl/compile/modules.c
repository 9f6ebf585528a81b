/* Files as modules, and the meaning of names. */
#include "compiler.h"

enum { DEEPEST_IMPORT = 50 };

static const struct {
	const char *name;
	enum type_kind type;
	int value;
} predefined_constants[] = {
	{ "false", BOOL, false },    { "true", BOOL, true },	    { "WEST", DIRECTION, WEST },
	{ "EAST", DIRECTION, EAST }, { "SOUTH", DIRECTION, SOUTH }, { "NORTH", DIRECTION, NORTH },
	{ "RAMP", DIRECTION, RAMP },
};

static const struct {
	const char *name, *reason;
} refused_names[] = {
	{ "f64", "CSL has no f64" },
	{ "comptime_struct", "SDK 2.10 has no comptime_struct: leave the type out" },
	{ "f16", "16-bit floats are not modelled" },
	{ "i64", "64-bit integers are not modelled" },
	{ "u64", "64-bit integers are not modelled" },
};

static struct value parameter_value(struct compiler *c, const struct node *declaration)
{
	const struct value *given = find_field(c->module->arguments, declaration->text);

	if (given)
		return declaration->a
			       ? coerce(declaration, *given, evaluate_type(c, declaration->a))
			       : *given;
	if (!declaration->b)
		fail(&declaration->where, "the parameter '%s' is given no value",
		     declaration->text);
	return initial_value(c, declaration);
}

static struct binding *resolve(struct unit *unit, struct module *module, struct binding *global)
{
	const struct node *declaration = global->declaration;
	struct compiler c = { .unit = unit, .module = module };

	if (global->state == RESOLVED)
		return global;
	if (global->state == RESOLVING)
		fail(&declaration->where, "'%s' depends on itself", global->name);
	global->state = RESOLVING;
	if (declaration->kind == N_FUNCTION || declaration->kind == N_TASK)
		global->value = declare_function(&c, declaration);
	else if (declaration->kind == N_PARAM)
		global->value = parameter_value(&c, declaration);
	else
		global->value = initial_value(&c, declaration);
	global->is_variable = declaration->kind == N_VAR;
	if (global->is_variable)
		global->object = new_object(&c, declaration,
					    (struct object){ .name = global->name }, global->value);
	global->state = RESOLVED;
	return global;
}

static struct binding *find_global(const struct module *module, const char *name)
{
	for (size_t i = 0; i < module->global_count; i++)
		if (module->globals[i].name == name)
			return &module->globals[i];
	return NULL;
}

/* Returns a list of bindings. */
static struct binding *predefined_names(void)
{
	static struct binding names[COUNT(basic_types) + COUNT(predefined_constants)];
	static struct binding *last;

	for (size_t i = last ? COUNT(names) : 0; i < COUNT(names); i++) {
		const char *name;

		if (i < COUNT(basic_types)) {
			name = basic_types[i].name;
			names[i].value =
				(struct value){ .type = basic(TYPE), .as_type = &basic_types[i] };
		} else {
			size_t constant = i - COUNT(basic_types);

			name = predefined_constants[constant].name;
			names[i].value = known(predefined_constants[constant].type,
					       predefined_constants[constant].value);
		}
		names[i].name = intern(name, strlen(name));
		names[i].previous = last;
		last = &names[i];
	}
	return last;
}

static struct binding *find_in_list(struct binding *binding, const char *name)
{
	while (binding && binding->name != name)
		binding = binding->previous;
	return binding;
}

void check_name_is_free(const struct node *declaration)
{
	bool is_taken = find_in_list(predefined_names(), declaration->text) != NULL;

	for (size_t i = 0; i < COUNT(refused_names); i++)
		is_taken |= !strcmp(declaration->text, refused_names[i].name);
	if (is_taken)
		fail(&declaration->where, "the name '%s' belongs to the language",
		     declaration->text);
}

struct binding *find_name(struct compiler *c, const struct node *name)
{
	struct binding *binding = find_in_list(c->locals, name->text);

	if (binding || (binding = find_in_list(predefined_names(), name->text)))
		return binding;
	binding = find_global(c->module, name->text);
	if (binding)
		return resolve(c->unit, c->module, binding);
	for (size_t i = 0; i < COUNT(refused_names); i++)
		if (!strcmp(name->text, refused_names[i].name))
			fail(&name->where, "%s", refused_names[i].reason);
	fail(&name->where, "unknown name '%s'", name->text);
}

struct binding *find_member(struct compiler *c, struct module *module, const struct node *member)
{
	struct binding *binding = find_global(module, member->text);

	if (!binding)
		fail(&member->where, "%s has no member '%s'", module->name, member->text);
	return resolve(c->unit, module, binding);
}

static bool is_block(const struct node *declaration)
{
	return declaration->kind == N_COMPTIME || declaration->kind == N_LAYOUT;
}

static void collect_globals(struct module *module, const struct node *file)
{
	module->globals = allocate(file->list.count * sizeof *module->globals);
	for (size_t i = 0; i < file->list.count; i++) {
		const struct node *declaration = file->list.items[i];

		if (is_block(declaration))
			continue;
		check_name_is_free(declaration);
		if (find_global(module, declaration->text))
			fail(&declaration->where, "'%s' is declared twice", declaration->text);
		module->globals[module->global_count++] = (struct binding){
			.name = declaration->text, .declaration = declaration, .state = UNRESOLVED
		};
	}
}

static void check_arguments(const struct module *module, const struct where *importer)
{
	for (size_t i = 0; i < module->arguments->count; i++) {
		const char *name = module->arguments->fields[i].name;
		const struct binding *global =
			name ? find_global(module, intern(name, strlen(name))) : NULL;

		if (!global || global->declaration->kind != N_PARAM)
			fail(importer, "%s has no parameter '%s'", module->name, name ? name : "");
	}
}

struct module *instantiate(struct unit *unit, const struct node *file,
			   const struct record *arguments, const struct where *importer)
{
	struct module *module = allocate(sizeof *module);
	struct compiler c = { .unit = unit, .module = module };

	if (++unit->depth > DEEPEST_IMPORT)
		fail(importer, "imports nest too deeply");
	module->name = file->where.file;
	module->arguments = arguments;
	collect_globals(module, file);
	check_arguments(module, importer);
	for (size_t i = 0; i < module->global_count; i++)
		resolve(unit, module, &module->globals[i]);
	for (size_t i = 0; i < file->list.count; i++) {
		const struct node *block = file->list.items[i];

		if (block->kind == N_LAYOUT && (!unit->is_layout || importer))
			fail(&block->where, "only the file given to cslc may have a layout block");
		if (is_block(block))
			compile_statement(&c, block->a);
	}
	unit->depth--;
	return module;
}
