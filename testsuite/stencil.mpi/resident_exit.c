/* Blocks come home when exit or longjmp leaves a `resident` scope. */
/* { dg-additional-sources ../stencil.process/other/unseen.c } */
/* { dg-additional-options -fplugin-arg-stencil-distribute } */
/* { dg-args 1 4 } */
/* { dg-env RANKS=3 } */
#include "../stencil.process/resident_exit.c"

/* { dg-final { used-all-ranks } } */
