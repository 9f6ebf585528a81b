/* The arguments -fplugin-arg-stencil-KEY[=VALUE]. */
#include "targets.h"

#include <string.h>

static bool parse_disabled(const char *list, struct options *options, struct log *log)
{
	enum { FUSE, KCACHE, TIME_TILE, BY_DOMAIN, BY_ACCESS, STAGGER };
	static const char *const passes[] = { "fuse",	     "kcache",	    "time-tile",
					      "fuse-domain", "fuse-access", "stagger" };

	for (;; list++) {
		int length = (int)strcspn(list, ",");
		const char *name = arena_printf(log->arena, "%.*s", length, list);
		int pass = find_word(name, passes, COUNT(passes));

		if (pass < 0) {
			remark(log, REMARK_ERROR, 0,
			       "unknown stencil pass '%s' (the passes are fuse, kcache, time-tile, fuse-domain, fuse-access and stagger)%s",
			       name, suggestion(log->arena, name, passes, COUNT(passes)));
			return false;
		}
		options->no_fuse |= pass == FUSE;
		options->no_fuse_by_domain |= pass == FUSE || pass == BY_DOMAIN;
		options->no_fuse_by_access |= pass == FUSE || pass == BY_ACCESS;
		options->no_kcache |= pass == KCACHE;
		options->no_time_tile |= pass == TIME_TILE;
		options->no_stagger |= pass == STAGGER;
		list += length;
		if (!*list)
			return true;
	}
}

static bool reject(struct log *log, const char *key, const char *problem)
{
	remark(log, REMARK_ERROR, 0, "'-fplugin-arg-stencil-%s' %s", key, problem);
	return false;
}

static bool parse_report(const char *file, struct options *options, struct log *log)
{
	const char *suffix = file && strrchr(file, '.') ? strrchr(file, '.') : "";

	options->explains = true;
	if (!file || !strcmp(file, "all")) {
		options->report = true;
		options->report_all |= file != NULL;
	} else if (!strcmp(suffix, ".json")) {
		options->json_report = file;
	} else if (!strcmp(suffix, ".html")) {
		options->html_report = file;
	} else {
		return reject(log, arena_printf(log->arena, "report=%s", file),
			      "needs a name that ends in .json or .html, and has no '='");
	}
	return true;
}

bool parse_option(const char *key, const char *value, struct options *options, struct log *log)
{
	enum { STRICT, REPORT, SUGGEST, DISTRIBUTE, ROUTINES, PRINT_OFFERS, TARGET, DUMP, DISABLE };
	static const char *const keys[] = { "strict",	  "report",   "suggest",
					    "distribute", "routines", "print-offers",
					    "target",	  "dump",     "disable" };
	int which = find_word(key, keys, COUNT(keys));

	if (which >= TARGET && (!value || !*value))
		return reject(log, key, "needs a value");
	switch (which) {
	case STRICT:
		options->strict = true;
		options->strict_for_all |= value != NULL;
		return !value || !strcmp(value, "all") ||
		       reject(log, key, "takes no value but 'all'");
	case REPORT:
		return parse_report(value, options, log);
	case SUGGEST:
		options->suggest = true;
		return !value || reject(log, key, "takes no value");
	case DISTRIBUTE:
		options->distribute = true;
		return !value || reject(log, key, "takes no value");
	case ROUTINES:
		options->routines = true;
		return !value || reject(log, key, "takes no value");
	case PRINT_OFFERS:
		options->routines = options->prints_offers = true;
		return true;
	case TARGET:
		options->target = parse_target(value, 0, log);
		return options->target != TARGET_UNSET;
	case DUMP:
		options->dump_folder = value;
		return true;
	case DISABLE:
		return parse_disabled(value, options, log);
	default:
		return reject(log, key,
			      arena_printf(log->arena, "is unknown%s",
					   suggestion(log->arena, key, keys, COUNT(keys))));
	}
}
