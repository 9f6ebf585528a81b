/* The routines of other files would not keep errno, and the user is told so. */
/* { dg-do compile } */
/* { dg-options "-O2 -fplugin-arg-stencil-routines" } */
#include "other/tray.h"

#include <err.h>

void run(struct tray *tray, int steps)
{
#pragma stencil /* { dg-note "this file tests errno, so routines of other files do not join" } */
	for (int t = 0; t < steps; t++)
		advance(tray); /* { dg-warning "left as written" } */
	warn("after the last step");
}
