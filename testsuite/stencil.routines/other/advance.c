#include "tray.h"

#ifdef MARKED
#pragma stencil routine
#endif
void advance(struct tray *tray)
{
	spread(tray, 0.24);
	flip(tray);
	tray->steps++;
}
