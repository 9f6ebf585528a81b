/* Dye that spreads in a tray. */
#ifndef TRAY_H
#define TRAY_H

struct tray {
	int n, steps;
	double *dye, *spare;
};

void spread(struct tray *tray, double rate);
void flip(struct tray *tray);
void advance(struct tray *tray);

#endif
