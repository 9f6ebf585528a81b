/* The instruction sets. A division's cost is a round figure for all makers' cores. */
#include "cpu.h"

const struct instruction_set instruction_sets[STENCIL_ISAS] = {
	[STENCIL_PORTABLE] = { .name = "portable" },
	[STENCIL_NEON] = { .name = "neon", .bytes = 16, .division_cost = { 10, 14 } },
	[STENCIL_AVX2] = { .name = "avx2",
			   .has_masks = true,
			   .has_extending_loads = true,
			   .has_libm = true,
			   .has_flags = true,
			   .has_streaming_stores = true,
			   .bytes = 32,
			   .round = { "vroundps", "vroundpd" },
			   .division_cost = { 10, 18 } },
	[STENCIL_AVX512] = { .name = "avx512",
			     .bytes = 64,
			     .has_masks = true,
			     .has_streaming_stores = true,
			     .has_mask_registers = true,
			     .has_extending_loads = true,
			     .has_libm = true,
			     .has_flags = true,
			     .slide = "valignd",
			     .round = { "vrndscaleps", "vrndscalepd" },
			     .division_cost = { 20, 30 } },
};
