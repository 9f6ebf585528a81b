/* What every random program needs: arguments, seeded arrays and their hashes.
   The definitions are in another file, so the plugin sees only opaque calls. */
#ifndef SUPPORT_H
#define SUPPORT_H

#include <math.h>
#include <stdio.h>
#include <string.h>

enum cell_kind { CELL_REAL, CELL_SIGNED, CELL_UNSIGNED, CELL_BOOL };

struct cell_type {
	enum cell_kind kind;
	size_t size;
};

#define CELL_KIND(type)                \
	((type)0.5 == 1	 ? CELL_BOOL   \
	 : (type)0.5 > 0 ? CELL_REAL   \
	 : (type)-1 < 0	 ? CELL_SIGNED \
			 : CELL_UNSIGNED)
#define CELL_TYPE(type) ((struct cell_type){ CELL_KIND(type), sizeof(type) })

/* Each of these fills an array with values of at most 100, and has it reported at the end. */
#define NEW_ARRAY(name, type, count) new_array(name, CELL_TYPE(type), count)
#define NEW_TABLE(name, type, ...) new_table(name, CELL_TYPE(type), (size_t[4]){ __VA_ARGS__ })
#define ADOPT(name, type, first, count) adopt(name, CELL_TYPE(type), first, count, sizeof(type))
#define ADOPT_MEMBER(cells, member, count) \
	adopt(#member, CELL_TYPE(__typeof__(cells->member)), &cells->member, count, sizeof *cells)

void *new_array(const char *name, struct cell_type type, size_t count);
/* EXTENTS ends with a zero.  Every row is an allocation of its own. */
void *new_table(const char *name, struct cell_type type, const size_t *extents);
void adopt(const char *name, struct cell_type type, void *first, size_t count, size_t stride);

/* COUNT subscripts, each below COUNT. */
int *new_indices(size_t count);
/* Positive values mixed with NaNs and zeros of both signs. */
double *new_samples(size_t count);

/* The argument at POSITION brought into [LOW, HIGH], or HIGH if it is absent. */
int argument(int argc, char **argv, int position, int low, int high);
void *allocate(size_t bytes);
/* The next of a fixed sequence of values in [0, 50). */
int next_input(void);

/* Prints the name and hash of the array or table at HANDLE. */
void snapshot(const void *handle);
void report_arrays(void);
void report_scalar(const char *name, long double value);

#endif
