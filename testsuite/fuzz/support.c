#include "support.h"

#include <stdint.h>
#include <stdlib.h>

enum { MAX_ARRAYS = 64 };

/* Rows are remembered apart from their table, which a program may edit. */
struct array {
	const char *name;
	const void *handle;
	struct cell_type type;
	char **rows;
	size_t row_count, row_length, stride;
};

static struct array arrays[MAX_ARRAYS];
static int array_count;

static unsigned random_below(unsigned limit)
{
	static uint64_t state = 88172645463325252u;

	state ^= state << 13;
	state ^= state >> 7;
	state ^= state << 17;
	return (state >> 20) % limit;
}

void *allocate(size_t bytes)
{
	void *memory = malloc(bytes);

	if (!memory)
		abort();
	return memory;
}

static void fill_cell(struct cell_type type, void *cell)
{
	if (type.kind == CELL_REAL) {
		double value = random_below(2000001) / 10000.0 - 100;

		if (type.size == sizeof(float))
			*(float *)cell = value;
		else if (type.size == sizeof(double))
			*(double *)cell = value;
		else
			*(long double *)cell = value;
		return;
	}

	int64_t wide = type.kind == CELL_SIGNED
			       ? (int)random_below(201) - 100
			       : (int)random_below(type.kind == CELL_BOOL ? 2 : 101);

	if (type.size == 1)
		*(int8_t *)cell = wide;
	else if (type.size == 2)
		*(int16_t *)cell = wide;
	else if (type.size == 4)
		*(int32_t *)cell = wide;
	else
		memcpy(cell, &wide, sizeof wide);
}

static struct array *track(const char *name, struct cell_type type, size_t rows, size_t length,
			   size_t stride)
{
	if (array_count == MAX_ARRAYS)
		abort();
	arrays[array_count] = (struct array){
		.name = name,
		.type = type,
		.rows = allocate(rows * sizeof(char *)),
		.row_length = length,
		.stride = stride,
	};
	return &arrays[array_count++];
}

static void *add_row(struct array *array, char *row)
{
	for (size_t i = 0; i < array->row_length; i++)
		fill_cell(array->type, row + i * array->stride);
	return array->rows[array->row_count++] = row;
}

void adopt(const char *name, struct cell_type type, void *first, size_t count, size_t stride)
{
	struct array *array = track(name, type, 1, count, stride);

	array->handle = add_row(array, first);
}

void *new_array(const char *name, struct cell_type type, size_t count)
{
	void *cells = allocate(count * type.size);

	adopt(name, type, cells, count, type.size);
	return cells;
}

static void *build_table(struct array *array, const size_t *extents)
{
	if (!extents[1])
		return add_row(array, allocate(extents[0] * array->stride));

	void **table = allocate(extents[0] * sizeof *table);

	/* Odd rows first, so that no single stride leads from row to row. */
	for (size_t i = 1; i < extents[0]; i += 2)
		table[i] = build_table(array, extents + 1);
	for (size_t i = 0; i < extents[0]; i += 2)
		table[i] = build_table(array, extents + 1);
	return table;
}

void *new_table(const char *name, struct cell_type type, const size_t *extents)
{
	size_t rows = 1, last = 0;

	while (extents[last + 1])
		rows *= extents[last++];

	struct array *array = track(name, type, rows, extents[last], type.size);
	void *table = build_table(array, extents);

	array->handle = table;
	return table;
}

/* An odd count gets long runs, as materials have. */
int *new_indices(size_t count)
{
	int *indices = NEW_ARRAY("indices", int, count);

	for (size_t i = 0; i < count; i++)
		indices[i] = i && count % 2 && random_below(24) ? indices[i - 1]
								: (int)random_below(count);
	return indices;
}

double *new_samples(size_t count)
{
	static const double special[] = { 0.0, -0.0, NAN };
	double *samples = NEW_ARRAY("samples", double, count);

	for (size_t i = 0; i < count; i++) {
		unsigned choice = random_below(12);

		samples[i] = choice < 3 ? special[choice] : fabs(samples[i]);
	}
	return samples;
}

int argument(int argc, char **argv, int position, int low, int high)
{
	int value = position < argc ? atoi(argv[position]) : high;

	return value < low ? low : value > high ? high : value;
}

int next_input(void)
{
	return random_below(50);
}

static uint64_t mix(uint64_t hash, const void *data, size_t size)
{
	uint64_t word = 0;

	memcpy(&word, data, size);
	hash = (hash ^ word) * 0x9e3779b97f4a7c15u;
	return hash ^ hash >> 29;
}

/* Reals go in as two doubles, which leaves out padding and a NaN's sign and payload. */
static uint64_t hash_cell(uint64_t hash, struct cell_type type, const void *cell)
{
	if (type.kind != CELL_REAL)
		return mix(hash, cell, type.size);

	long double value = type.size == sizeof(float)	  ? *(const float *)cell
			    : type.size == sizeof(double) ? *(const double *)cell
							  : *(const long double *)cell;

	if (isnan(value))
		return mix(hash, "NaN", 3);

	double high = value, low = isinf(high) ? 0 : value - high;

	return mix(mix(hash, &high, sizeof high), &low, sizeof low);
}

static void report_array(const struct array *array)
{
	uint64_t hash = 1;

	for (size_t row = 0; row < array->row_count; row++)
		for (size_t i = 0; i < array->row_length; i++)
			hash = hash_cell(hash, array->type, array->rows[row] + i * array->stride);
	printf("%s %016llx\n", array->name, (unsigned long long)hash);
}

void snapshot(const void *handle)
{
	for (int i = 0; i < array_count; i++)
		if (arrays[i].handle == handle) {
			printf("snapshot ");
			report_array(&arrays[i]);
			return;
		}
	printf("snapshot of no array\n");
}

void report_arrays(void)
{
	for (int i = 0; i < array_count; i++)
		report_array(&arrays[i]);
}

void report_scalar(const char *name, long double value)
{
	if (isnan(value))
		printf("%s NaN\n", name);
	else
		printf("%s %La\n", name, value);
}
