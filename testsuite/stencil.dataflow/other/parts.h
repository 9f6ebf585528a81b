void add_blur(int n, double *out, const double *add, const double *field);
void add_to_rows(int n, double **out, double **add, double **field);
void blend(int cells, double *to, const double *from);
void push_window(int rows, int columns, int stride, double *window, const double *from);
void shift(int n, int di, int dj, double *to, const double *from);
void restrict_to(int m, int n, const double *fine, double *coarse);
void interpolate(int m, int n, const double *coarse, double *fine);
void restrict_rows(int m, double **fine, double **coarse);
void interpolate_rows(int m, double **coarse, double **fine);
