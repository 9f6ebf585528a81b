/* Sums in source order run on threads, which write their terms to tapes. Five nests on two threads
   take ten tapes, or more where the caches are small.  */
#define REGION _Pragma("stencil")
#include "taped_sums.h"

/* { dg-args "41 1100" "7 5" "3 70000" "900 33" } */
/* { dg-final { runs-everywhere "41 1100" "7 5" "300 300" } } */
/* { dg-final { with-runs {"41 1100"} {OMP_NUM_THREADS=2} {scan-report { threads=2 .*tapes=\d{2,}\M}} } } */
/* { dg-final { with-runs {"41 1100"} {OMP_NUM_THREADS=1} {scan-report-not tapes=} } } */
/* { dg-final { with-runs {"41 1100"} {STENCIL_VERIFY=1} {scan-report tapes=} } } */
