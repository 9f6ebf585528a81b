/* The time loop of a baseline. */
#ifndef BENCH_STEPS_H
#define BENCH_STEPS_H

#include "device.h"

/* Launches the kernels of step T. */
typedef void step_function(int t, struct shape block);

/* With BASELINE_BLOCK=X,Y,Z, runs COUNT steps and prints `kernel_seconds=` on stderr. Without it,
   times each block shape that suits a grid of AXES axes, prints the best, and ends the program. */
void run_steps(step_function *step, int count, int axes);

#endif
