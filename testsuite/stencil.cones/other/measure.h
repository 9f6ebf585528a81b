struct solver {
	int n;
	double *u, *v, change;
};

/* Both take a step. One returns its largest change, and the other leaves that in the solver. */
double relax(struct solver *solver);
void step_and_note(struct solver *solver);
/* It tests a cell, and has no loop. */
void clip(struct solver *solver);
