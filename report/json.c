/* report=FILE.json. docs/reports.md has the schema; a change of meaning needs a new version. */
#include "format.h"

struct json {
	FILE *out;
	struct arena *arena;
	int depth;
	/* The innermost object or array has nothing in it yet. */
	bool is_empty;
};

/* NAME is NULL in an array. */
static void put(struct json *json, const char *name, const char *value)
{
	fprintf(json->out, "%s\n%*s", json->is_empty ? "" : ",", 2 * json->depth, "");
	if (name)
		fprintf(json->out, "\"%s\": ", name);
	fputs(value, json->out);
	json->is_empty = false;
}

static void begin(struct json *json, const char *name, const char *bracket)
{
	put(json, name, bracket);
	json->depth++;
	json->is_empty = true;
}

static void end(struct json *json, const char *bracket)
{
	json->depth--;
	if (!json->is_empty)
		fprintf(json->out, "\n%*s", 2 * json->depth, "");
	fputs(bracket, json->out);
	json->is_empty = false;
}

static void put_text(struct json *json, const char *name, const char *text)
{
	put(json, name,
	    text ? arena_printf(json->arena, "\"%s\"", escape_for_json(json->arena, text))
		 : "null");
}

static void put_number(struct json *json, const char *name, double value)
{
	put(json, name, arena_printf(json->arena, "%.15g", value));
}

static void put_truth(struct json *json, const char *name, bool value)
{
	put(json, name, value ? "true" : "false");
}

static void put_vector(struct json *json, const char *name, const int64_t *values, int count)
{
	put(json, name, "[");
	for (int i = 0; i < count; i++)
		fprintf(json->out, "%s%ld", i ? ", " : "", (long)values[i]);
	fputc(']', json->out);
}

/* Begins an object that is about the place AT. */
static void begin_at(struct json *json, struct position at)
{
	begin(json, NULL, "{");
	put_text(json, "file", at.file);
	put_number(json, "line", at.line);
	put_number(json, "column", at.column);
}

static void put_remark(struct json *json, const struct located_remark *note)
{
	static const char *const severities[] = {
		[REMARK_ERROR] = "error", [REMARK_WARNING] = "warning", [REMARK_DECISION] = "note"
	};

	begin_at(json, note->at);
	put_text(json, "severity", severities[note->remark.severity]);
	put_text(json, "message", note->remark.text);
	put_text(json, "refusal", note->remark.reason);
	put_text(json, "fix", note->remark.fix);
	end(json, "}");
}

static void put_array(struct json *json, const struct nest_summary *nest,
		      const struct array_use *array)
{
	static const char *const patterns[] = { [PATTERN_FIXED] = "fixed",
						[PATTERN_INTERIOR] = "interior",
						[PATTERN_IRREGULAR] = "irregular" };

	begin(json, NULL, "{");
	put_text(json, "name", array->name);
	put_number(json, "element_bytes", (double)array->element_bytes);
	put_truth(json, "read", array->read);
	put_truth(json, "written", array->written);
	put_truth(json, "in_memory", array->in_memory);
	put_text(json, "pattern", patterns[array->pattern]);
	begin(json, "footprint", "[");
	each (load, array->loads)
		put_vector(json, NULL, load->along, nest->axis_count);
	end(json, "]");
	end(json, "}");
}

static void put_nest(struct json *json, const struct tile_group *group,
		     const struct nest_summary *nest)
{
	begin_at(json, nest->at);
	begin(json, "counters", "[");
	for (int a = 0; a < nest->axis_count; a++)
		put_text(json, NULL, nest->axes[a]);
	end(json, "]");
	put_vector(json, "shift", nest->shift, group->rank);
	put(json, "merged_into",
	    nest->merge < 0 ? "null" : arena_printf(json->arena, "%d", nest->merge));
	begin(json, "arrays", "[");
	each (array, nest->arrays)
		put_array(json, nest, array);
	end(json, "]");
	end(json, "}");
}

static void put_group(struct json *json, const struct tile_group *group)
{
	begin(json, NULL, "{");
	put_truth(json, "time_tiled", group->is_time_tiled);
	put_number(json, "assumed_steps", (double)group->steps);
	begin(json, "axes", "[");
	for (int d = 0; d < group->rank; d++) {
		begin(json, NULL, "{");
		put_text(json, "counter", group->axes[d]);
		put_truth(json, "cut", group->cut_axes >> d & 1);
		put_number(json, "skew", (double)group->skew[d]);
		put_number(json, "tile", (double)group->tile[d]);
		end(json, "}");
	}
	end(json, "]");
	begin(json, "nests", "[");
	each (nest, group->nests)
		put_nest(json, group, nest);
	end(json, "]");
	begin(json, "halos", "[");
	each (halo, group->halos) {
		begin(json, NULL, "{");
		put_text(json, "array", halo->array);
		put_vector(json, "below", halo->below, group->deepest->axis_count);
		put_vector(json, "above", halo->above, group->deepest->axis_count);
		end(json, "}");
	}
	end(json, "]");
	end(json, "}");
}

static void put_verdict(struct json *json, const struct report *report,
			const struct verdict *verdict)
{
	put_text(json, "verdict", verdict->summary);
	begin(json, "obstacles", "[");
	if (verdict->obstacle.cause) {
		begin_at(json, report->position_of(verdict->obstacle.where));
		put_text(json, "cause", verdict->obstacle.cause);
		put_text(json, "fix", verdict->obstacle.fix);
		end(json, "}");
	}
	end(json, "]");
}

static void put_region(struct json *json, const struct report *report,
		       const struct region_summary *region)
{
	begin_at(json, region->at);
	put_text(json, "function", region->function);
	put_text(json, "target", region->target);
	put_text(json, "ranks", region->ranks);
	put_truth(json, "accepted", region->is_accepted);
	put_verdict(json, report, &region->verdict);
	if (region->traffic_before > 0) {
		begin(json, "estimated_traffic", "{");
		put_number(json, "before", region->traffic_before);
		put_number(json, "after", region->traffic_after);
		end(json, "}");
	} else {
		put(json, "estimated_traffic", "null");
	}
	begin(json, "tile_groups", "[");
	each (group, region->groups)
		put_group(json, group);
	end(json, "]");
	begin(json, "remarks", "[");
	each (note, region->remarks)
		put_remark(json, note);
	each (line, region->verdict.lines)
		if (line->is_loop)
			put_remark(json, line);
	end(json, "]");
	end(json, "}");
}

static void print_part(FILE *out, const struct report *report, const char *key)
{
	struct json json = { out, report->arena, .depth = 2, .is_empty = true };

	begin(&json, NULL, "{");
	put_text(&json, "source", report->source);
	put_text(&json, "output", report->output);
	put_text(&json, "key", key);
	begin(&json, "regions", "[");
	each (region, report->regions)
		if (is_shown(region))
			put_region(&json, report, region);
	end(&json, "]");
	begin(&json, "suggestions", "[");
	each (note, report->suggestions)
		put_remark(&json, note);
	end(&json, "]");
	end(&json, "}");
}

const struct format json_format = {
	.skeleton = json_skeleton,
	.signature = "{\n  \"schema\": \"gcc-stencil-report\",\n",
	.same_version = "{\n  \"schema\": \"gcc-stencil-report\",\n  \"version\": 1,\n",
	.part_begins = "\n    {\n",
	.part_ends = "\n    }",
	.between_parts = ",",
	.print_part = print_part
};
