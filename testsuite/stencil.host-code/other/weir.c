struct model {
	int n, has_weirs, lacks_rain;
	double *h, *q;
	unsigned char *weir;
};

/* It reads what the sweep has just stored. */
double weir_flow(const struct model *model, int cell)
{
	return 0.5 * model->h[cell] + (cell ? model->q[cell - 1] : 0);
}
