/* An operation that raises none of the doubtful flags gives what it would with unbounded exponents,
   and with those a reciprocal's quotient is right. See lower/cpu/divide.c.  */
#include "speculate.h"
#include "base/records.h"
#include "base/settings.h"

#ifdef __x86_64__
/* The bits of MXCSR. */
enum {
	INVALID = 0x1,
	OVERFLOWED = 0x8,
	UNDERFLOWED = 0x10,
	DOUBTS = INVALID | OVERFLOWED | UNDERFLOWED,
	INEXACT = 0x20,
	SUBNORMALS_ARE_ZERO = 0x40,
};

/* A tile with extreme values has more of them beside it, and in the next step. */
enum { TILES_AFTER_DOUBT = 15 };

bool speculate(const struct stage *stage, const stencil_word *args, struct stencil_tile tile,
	       void *scratch)
{
	static _Thread_local int tiles_to_skip;
	unsigned own = __builtin_ia32_stmxcsr(), clear = (own & ~DOUBTS) | INEXACT;

	if (tiles_to_skip || own & SUBNORMALS_ARE_ZERO) {
		tiles_to_skip -= tiles_to_skip > 0;
		return false;
	}
	if (clear != own)
		__builtin_ia32_ldmxcsr(clear);
	tile.speculates = true;
	stage->kernel(args, &tile, NULL, scratch);

	/* An emulator that keeps no flags, as Valgrind, loses the inexact one too. */
	unsigned raised = __builtin_ia32_stmxcsr();
	bool is_right = (raised & (DOUBTS | INEXACT)) == INEXACT;

	if (!is_right || own & DOUBTS)
		__builtin_ia32_ldmxcsr(is_right ? raised | own : own);
	tiles_to_skip = is_right ? 0 : TILES_AFTER_DOUBT;
	if (settings.report)
		++*(is_right ? &stage->region->record->speculated : &stage->region->record->redone);
	return is_right;
}
#else
bool speculate(const struct stage *stage, const stencil_word *args, struct stencil_tile tile,
	       void *scratch)
{
	(void)stage, (void)args, (void)tile, (void)scratch;
	return false;
}
#endif
