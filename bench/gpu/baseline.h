/* For the host's half of a baseline: an example as one would first port it to CUDA, with the same
   arguments and output. NVRTC compiles the same file again, and sees the kernels instead. */
#ifndef BENCH_BASELINE_H
#define BENCH_BASELINE_H

#include "case.h"
#include "device.h"
#include "steps.h"

__asm__(".pushsection .rodata\n"
	"this_file:\n"
	".incbin \"" __BASE_FILE__ "\"\n"
	".byte 0\n"
	".popsection");
extern const char this_file[] __attribute__((visibility("hidden")));

#endif
