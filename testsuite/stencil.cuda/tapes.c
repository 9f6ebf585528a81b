/* Sums in source order have a thread for each point, and only their terms come back. */
#define REGION _Pragma("stencil target(cuda)")
#include "taped_sums.h"

/* { dg-args "41 110" "3 1" "700 500" } */
/* { dg-final { ran-on-cuda } } */
/* { dg-final { with-runs {"41 110"} [list [on-cuda]] {scan-report { tapes=5\M}} } } */
/* { dg-final { with-runs {"700 500"} [list [on-cuda]] {scan-report { tapes=[6-9]\M}} } } */
