#include "listing.h"

static void print_instr(FILE *out, const struct instr *instr)
{
	static const char *const constructs[] = { "parallel", "for",   "simd",	"serial",
						  "critical", "other", "region" };

	switch (instr->kind) {
	case INSTR_ASSIGN:
		fprintf(out, "%s = %s", expr_text(instr->result), expr_text(instr->value));
		break;
	case INSTR_LOAD:
		fprintf(out, "%s = *(%s)", expr_text(instr->result), expr_text(instr->address));
		break;
	case INSTR_STORE:
		fprintf(out, "*(%s) = %s", expr_text(instr->address), expr_text(instr->value));
		break;
	case INSTR_LABEL:
		fprintf(out, "L%d:", instr->label);
		break;
	case INSTR_JUMP:
		fprintf(out, "goto L%d", instr->label);
		break;
	case INSTR_BRANCH:
		fprintf(out, "if (%s) goto L%d else L%d", expr_text(instr->value), instr->label,
			instr->other_label);
		break;
	case INSTR_DECLARE:
		fprintf(out, "declare %s", expr_text(instr->result));
		break;
	case INSTR_RELEASE:
		fputs("release", out);
		break;
	case INSTR_ASSUME:
		fprintf(out, "assume %s", expr_text(instr->value));
		break;
	case INSTR_HOST:
		fprintf(out, "host %s", instr->subject ? instr->subject : "");
		break;
	case INSTR_OPEN:
		fprintf(out, "omp %s {", constructs[instr->construct]);
		break;
	case INSTR_CLOSE:
		fputs("}", out);
		break;
	}
}

void print_instrs(FILE *out, const struct listing *listing, int begin, int end)
{
	for (int i = begin; i < end; i++) {
		fprintf(out, "%5d  ", i);
		print_instr(out, &listing->instrs.at[i]);
		fputc('\n', out);
	}
}
