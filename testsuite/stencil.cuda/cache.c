/* The disk cache saves compilations, and no state of it harms a run. */
#include "two_grids.h"

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil target(cuda)
	SWEEP(b, a);
}

/* { dg-final { set ::cache $::built(folder)/some/cache } } */
/* { dg-final { proc compiles {count args} { with-runs {{}} [list [on-cuda STANDIN_CUDA_TRACE=1 STENCIL_CACHE=$::cache {*}$args]] "ran-on-cuda; scan-stderr { compilations=$count }" } } } */
/* { dg-final { compiles 2; compiles 0 } } */
/* { dg-final { foreach path [glob $::cache/*] { set file [open $path r+b]; seek $file 200; puts $file damage; close $file } } } */
/* { dg-final { compiles 2; compiles 0 } } */
/* { dg-final { foreach path [glob $::cache/*] { set file [open $path r+b]; chan truncate $file 30; close $file } } } */
/* { dg-final { compiles 2 } } */
/* { dg-final { compiles 2 STENCIL_CACHE= XDG_CACHE_HOME= HOME=/dev/null } } */

/* Several processes fill an empty cache at once. */
/* { dg-final { file delete -force $::cache } } */
/* { dg-final { set all [run-process 60 [list env {*}[on-cuda STENCIL_CACHE=$::cache] sh -c {"$0" & "$0" & "$0"; wait} $::built(folder)/plugin]] } } */
/* { dg-final { judge "three at once" [expr {[dict get $all stderr] ne "" || [llength [glob $::cache/*]] != 2 ? $all : ""}] } } */
/* { dg-final { compiles 0 } } */
