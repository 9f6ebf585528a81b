/* The clauses of `#pragma stencil`, over tokens whose macros are already expanded. */
#include "targets.h"

#include <string.h>

enum { MAX_SIZE = 1 << 30, MAX_NESTING = 64 };

struct parser {
	const struct token *next;
	struct clauses *clauses;
	struct log *log;
	int nesting;
};

static bool expected(struct parser *parser, const char *what)
{
	const struct token *found = parser->next;

	if (found->kind == TOKEN_END)
		remark(parser->log, REMARK_ERROR, found->where,
		       "expected %s at the end of '#pragma stencil'", what);
	else
		remark(parser->log, REMARK_ERROR, found->where,
		       "expected %s before '%s' in '#pragma stencil'", what, found->text);
	return false;
}

static bool accept_mark(struct parser *parser, const char *mark)
{
	bool found = parser->next->kind == TOKEN_MARK && !strcmp(parser->next->text, mark);

	parser->next += found;
	return found;
}

static bool expect_close(struct parser *parser)
{
	return accept_mark(parser, ")") || expected(parser, "')'");
}

static bool parse_sum(struct parser *parser, int64_t *value);

static bool check_range(struct parser *parser, int64_t value, int64_t least)
{
	if (value >= least && value <= MAX_SIZE)
		return true;
	remark(parser->log, REMARK_ERROR, parser->next[-1].where,
	       "this number in '#pragma stencil' must be between %d and %d", least > 0, MAX_SIZE);
	return false;
}

static bool parse_factor(struct parser *parser, int64_t *value)
{
	if (parser->nesting < MAX_NESTING && accept_mark(parser, "(")) {
		parser->nesting++;
		bool ok = parse_sum(parser, value) && expect_close(parser);

		parser->nesting--;
		return ok;
	}
	if (parser->next->kind != TOKEN_NUMBER)
		return expected(parser, "a non-negative integer constant");
	*value = parser->next++->value;
	return check_range(parser, *value, 0);
}

static bool parse_product(struct parser *parser, int64_t *value)
{
	bool ok = parse_factor(parser, value);

	for (int64_t other = 0; ok;)
		if (accept_mark(parser, "*"))
			ok = parse_factor(parser, &other) &&
			     check_range(parser, *value *= other, -MAX_SIZE);
		else if (!accept_mark(parser, "/"))
			break;
		else if ((ok = parse_factor(parser, &other) && check_range(parser, other, 1)))
			*value /= other;
	return ok;
}

static bool parse_sum(struct parser *parser, int64_t *value)
{
	bool ok = parse_product(parser, value);

	for (int64_t other = 0; ok;) {
		int sign = accept_mark(parser, "+") ? 1 : -accept_mark(parser, "-");

		if (!sign)
			break;
		ok = parse_product(parser, &other) &&
		     check_range(parser, *value += sign * other, -MAX_SIZE);
	}
	return ok;
}

static bool parse_chunks(struct parser *parser)
{
	return parse_sum(parser, &parser->clauses->chunks) &&
	       check_range(parser, parser->clauses->chunks, 1);
}

static bool parse_ranks(struct parser *parser)
{
	struct clauses *clauses = parser->clauses;

	if (clauses->grid_count == MAX_GRID_AXES) {
		remark(parser->log, REMARK_ERROR, parser->next->where,
		       "'distribute' takes at most %d counts", MAX_GRID_AXES);
		return false;
	}

	int64_t *ranks = &clauses->grid[clauses->grid_count++];

	return parse_sum(parser, ranks) && check_range(parser, *ranks, 1);
}

static bool parse_tile_size(struct parser *parser)
{
	struct clauses *clauses = parser->clauses;

	if (clauses->tile_count == MAX_TILE_SIZES) {
		remark(parser->log, REMARK_ERROR, parser->next->where,
		       "'tile' takes at most %d sizes", MAX_TILE_SIZES);
		return false;
	}

	int64_t *size = &clauses->tile[clauses->tile_count++];

	return parse_sum(parser, size) && check_range(parser, *size, 0);
}

/* A variable, or a member of one. */
static bool parse_name(struct parser *parser)
{
	if (parser->next->kind != TOKEN_WORD)
		return expected(parser, "the name of a variable");
	push(parser->log->arena, parser->clauses->names, *parser->next++);
	while (accept_mark(parser, ".") || accept_mark(parser, "->")) {
		if (parser->next->kind != TOKEN_WORD)
			return expected(parser, "the name of a member");
		parser->next++;
	}
	return true;
}

static bool parse_path(struct parser *parser, path_list *paths)
{
	struct arena *arena = parser->log->arena;
	const struct token *token = parser->next;
	struct path path = { .text = "", .where = token->where };

	if (!parse_name(parser))
		return false;
	for (; token < parser->next; token++) {
		path.text = arena_printf(arena, "%s%s", path.text, token->text);
		if (token->kind == TOKEN_WORD)
			push(arena, path.names, token->text);
	}
	push(arena, *paths, path);
	return true;
}

static bool parse_temporary(struct parser *parser)
{
	return parse_path(parser, &parser->clauses->temporaries);
}

static bool parse_resident(struct parser *parser)
{
	return parse_path(parser, &parser->clauses->residents);
}

/* A function's own name, after any scopes of C++. */
static bool parse_nowait(struct parser *parser)
{
	accept_mark(parser, "::");
	do {
		if (parser->next++->kind != TOKEN_WORD) {
			parser->next--;
			return expected(parser, "the name of a function");
		}
	} while (accept_mark(parser, "::"));
	push(parser->log->arena, parser->clauses->nowaits, parser->next[-1]);
	return true;
}

static bool parse_halo(struct parser *parser)
{
	return parse_path(parser, &parser->clauses->halos);
}

static bool parse_communicator(struct parser *parser)
{
	return parse_path(parser, &parser->clauses->communicators);
}

static bool parse_target_name(struct parser *parser)
{
	const struct token *name = parser->next;

	if (name->kind != TOKEN_WORD)
		return expected(parser, "cpu, cuda or csl");
	parser->next++;
	parser->clauses->target = parse_target(name->text, name->where, parser->log);
	return parser->clauses->target != TARGET_UNSET;
}

enum {
	TARGET,
	TEMP,
	REASSOCIATE,
	TILE,
	CHUNKS,
	DISTRIBUTE,
	LOCAL,
	HALO,
	COMM,
	NOWAIT,
	ROUTINE,
	RESIDENT,
	CLAUSES
};

static const char *const names[CLAUSES] = { "target", "temp",	    "reassociate", "tile",
					    "chunks", "distribute", "local",	   "halo",
					    "comm",   "nowait",	    "routine",	   "resident" };

static const struct {
	bool (*argument)(struct parser *parser);
	bool many, optional;
} grammar[CLAUSES] = {
	[TARGET] = { .argument = parse_target_name },
	[TEMP] = { .argument = parse_temporary, .many = true },
	[TILE] = { .argument = parse_tile_size, .many = true },
	[CHUNKS] = { .argument = parse_chunks },
	[DISTRIBUTE] = { .argument = parse_ranks, .many = true, .optional = true },
	[HALO] = { .argument = parse_halo, .many = true },
	[COMM] = { .argument = parse_communicator },
	[NOWAIT] = { .argument = parse_nowait, .many = true },
	[RESIDENT] = { .argument = parse_resident, .many = true },
};

static bool parse_arguments(struct parser *parser, int clause)
{
	if (!grammar[clause].argument)
		return true;
	if (!accept_mark(parser, "("))
		return grammar[clause].optional || expected(parser, "'('");
	do {
		if (!grammar[clause].argument(parser))
			return false;
	} while (grammar[clause].many && accept_mark(parser, ","));
	return expect_close(parser);
}

static bool parse_clause(struct parser *parser, const struct token **seen)
{
	const struct token *name = parser->next;

	if (name->kind != TOKEN_WORD)
		return expected(parser, "a clause");

	int clause = find_word(name->text, names, CLAUSES);

	if (clause < 0) {
		remark(parser->log, REMARK_ERROR, name->where, "unknown stencil clause '%s'%s",
		       name->text, suggestion(parser->log->arena, name->text, names, CLAUSES));
		return false;
	}
	if (seen[clause] && clause != TEMP && clause != HALO && clause != NOWAIT &&
	    clause != RESIDENT) {
		remark(parser->log, REMARK_ERROR, name->where, "stencil clause '%s' appears twice",
		       name->text);
		return false;
	}
	seen[clause] = parser->next++;
	return parse_arguments(parser, clause);
}

bool parse_clauses(const struct token *tokens, struct clauses *clauses, struct log *log)
{
	struct parser parser = { tokens, clauses, log, 0 };
	const struct token *seen[CLAUSES] = { 0 };

	for (; parser.next->kind != TOKEN_END; accept_mark(&parser, ","))
		if (!parse_clause(&parser, seen))
			return false;
	if (!seen[HALO] != !seen[COMM]) {
		remark(log, REMARK_ERROR, (seen[HALO] ? seen[HALO] : seen[COMM])->where,
		       "stencil clauses 'halo' and 'comm' need each other");
		return false;
	}
	for (int i = 0; i < RESIDENT && seen[RESIDENT]; i++)
		if (seen[i]) {
			remark(log, REMARK_ERROR, seen[i]->where,
			       "'resident' marks a scope around regions, so '%s' belongs on the pragmas inside it",
			       names[i]);
			return false;
		}
	for (int i = 0; i < ROUTINE && seen[ROUTINE]; i++)
		if (seen[i] && (i == TEMP || i >= LOCAL)) {
			remark(log, REMARK_ERROR, seen[i]->where,
			       "'%s' belongs on a region, not on a routine", names[i]);
			return false;
		}
	if (seen[HALO] && (seen[DISTRIBUTE] || seen[LOCAL])) {
		remark(log, REMARK_ERROR, seen[HALO]->where,
		       "'halo' is for programs that use MPI themselves, and '%s' for serial ones; keep one",
		       names[seen[DISTRIBUTE] ? DISTRIBUTE : LOCAL]);
		return false;
	}
	clauses->reassociate = seen[REASSOCIATE];
	clauses->distribute = seen[DISTRIBUTE];
	clauses->local = seen[LOCAL];
	clauses->is_routine = seen[ROUTINE];
	return true;
}
