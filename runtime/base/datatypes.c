/* Decodes a datatype by the standard's table of constructors ("Decoding a Datatype"). Their codes
   differ from one MPI to the next, so each is known here by the number of its arguments, and the
   outcome must have the size and the bounds that MPI gives. Any other datatype counts as all the
   bytes between its bounds.

   A handle is an integer or a pointer. Both travel as an intptr_t on the supported targets.  */
#include "datatypes.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <string.h>

enum { MOST_INTEGERS = 3 * RANK + 2 };

static struct {
	int (*get_envelope)(intptr_t type, int *integers, int *addresses, int *types, int *code);
	int (*get_contents)(intptr_t type, int integer_count, int address_count, int type_count,
			    int *integers, intptr_t *addresses, intptr_t *types);
	int (*get_extent)(intptr_t type, intptr_t *low, intptr_t *extent);
	int (*get_true_extent)(intptr_t type, intptr_t *low, intptr_t *extent);
	int (*free)(intptr_t *type);
	bool is_usable;
} mpi;

/* Its first span counts from zero. */
struct decoding {
	int count;
	struct strided layouts[MOST_LAYOUTS];
};

static bool names_windows(const char *names, size_t bytes)
{
	static const char *const makers[] = { "MPI_Win_create", "MPI_Win_allocate",
					      "mpi_win_create", "mpi_win_allocate" };

	for (size_t i = 0; i < sizeof makers / sizeof *makers; i++)
		if (memmem(names, bytes, makers[i], strlen(makers[i])))
			return true;
	return false;
}

/* With one-sided communication, a message may tell another rank to fetch or store any cell. */
static int imports_windows(struct dl_phdr_info *object, size_t size, void *unused)
{
	uintptr_t names = 0, bytes = 0;

	(void)size, (void)unused;
	for (int i = 0; i < object->dlpi_phnum && !strstr(object->dlpi_name, "/libmpi"); i++) {
		if (object->dlpi_phdr[i].p_type != PT_DYNAMIC)
			continue;
		for (const ElfW(Dyn) *entry =
			     (const void *)(object->dlpi_addr + object->dlpi_phdr[i].p_vaddr);
		     entry->d_tag != DT_NULL; entry++) {
			names = entry->d_tag == DT_STRTAB ? entry->d_un.d_ptr : names;
			bytes = entry->d_tag == DT_STRSZ ? entry->d_un.d_val : bytes;
		}
	}
	/* The loader leaves a read-only table, such as the kernel's, unrelocated. */
	return names &&
	       names_windows(
		       (const char *)(names + (names < object->dlpi_addr ? object->dlpi_addr : 0)),
		       bytes);
}

static bool find(void *function, const char *name)
{
	void *address = dlsym(RTLD_DEFAULT, name);

	memcpy(function, &address, sizeof address);
	return address;
}

static void find_mpi(void)
{
	mpi.is_usable = find(&mpi.get_envelope, "PMPI_Type_get_envelope") &&
			find(&mpi.get_contents, "PMPI_Type_get_contents") &&
			find(&mpi.get_extent, "PMPI_Type_get_extent") &&
			find(&mpi.get_true_extent, "PMPI_Type_get_true_extent") &&
			find(&mpi.free, "PMPI_Type_free") &&
			!dl_iterate_phdr(imports_windows, NULL);
}

bool only_passes_messages(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, find_mpi);
	return mpi.is_usable;
}

static void move(struct strided *layout, intptr_t bytes)
{
	layout->first.low = (char *)((uintptr_t)layout->first.low + (uintptr_t)bytes);
	layout->first.high = (char *)((uintptr_t)layout->first.high + (uintptr_t)bytes);
}

static void repeat(struct strided *layout, int64_t count, int64_t stride)
{
	if (count < 2 || !stride)
		return;
	if (stride < 0) {
		move(layout, (count - 1) * stride);
		stride = -stride;
	}
	if (layout->rank == RANK)
		*layout = (struct strided){ .first = span_around(layout) };
	if (stride <= layout->first.high - layout->first.low) {
		layout->first.high += (count - 1) * stride;
		return;
	}
	layout->count[layout->rank] = count;
	layout->stride[layout->rank++] = stride;
}

/* The arguments are the rank, and then the sizes, the subsizes and the starts. */
static bool is_subarray(const int *integers, int count)
{
	int rank = integers[0];
	bool fits = rank > 0 && count == 3 * rank + 2;

	for (int d = 1; fits && d <= rank; d++)
		fits = integers[rank + d] > 0 && integers[2 * rank + d] >= 0 &&
		       integers[rank + d] <= integers[d] - integers[2 * rank + d];
	return fits;
}

static void cut_subarray(struct strided *layout, const int *integers, int64_t stride,
			 bool is_row_major)
{
	int rank = integers[0];

	for (int i = 0; i < rank; i++) {
		int d = is_row_major ? rank - i : i + 1;

		move(layout, integers[2 * rank + d] * stride);
		repeat(layout, integers[rank + d], stride);
		stride *= integers[d];
	}
}

static struct decoding decode(intptr_t type);

static bool is_predefined(intptr_t type)
{
	int integers, addresses, types, code;

	return mpi.get_envelope(type, &integers, &addresses, &types, &code) || !types;
}

/* The layouts that TYPE may have, by its constructor; or none. */
static struct decoding decode_constructor(intptr_t type)
{
	int integers[MOST_INTEGERS] = { 0 }, count, address_count, type_count, code;
	intptr_t addresses[2], old = 0, low, extent = 0;

	if (mpi.get_envelope(type, &count, &address_count, &type_count, &code) || type_count != 1 ||
	    count > MOST_INTEGERS || address_count > 2 ||
	    mpi.get_contents(type, count, address_count, 1, integers, addresses, &old))
		return (struct decoding){ 0 };

	struct decoding decoding = decode(old);
	struct strided *layout = decoding.layouts;
	bool is_known = !mpi.get_extent(old, &low, &extent) && decoding.count == 1;

	if (!is_predefined(old))
		mpi.free(&old);
	if (!is_known)
		return (struct decoding){ 0 };
	if (count == 1 && !address_count) {
		repeat(layout, integers[0], extent);
	} else if (count + address_count == 3 && address_count < 2 && integers[0] > 1) {
		repeat(layout, integers[1], extent);
		repeat(layout, integers[0], address_count ? addresses[0] : integers[2] * extent);
	} else if (!address_count && is_subarray(integers, count)) {
		/* The code of its order is not known either. */
		decoding.layouts[decoding.count++] = *layout;
		cut_subarray(layout, integers, extent, true);
		cut_subarray(layout + 1, integers, extent, false);
	} else if (count) {
		decoding.count = 0;
	}
	return decoding;
}

static struct decoding decode(intptr_t type)
{
	struct decoding all, matching = { 0 };
	intptr_t low, extent;

	if (mpi.get_true_extent(type, &low, &extent))
		return matching;

	struct span bounds = { (char *)low, (char *)(low + extent) };

	all = decode_constructor(type);
	for (int i = 0; i < all.count; i++) {
		struct span around = span_around(&all.layouts[i]);

		if (around.low == bounds.low && around.high == bounds.high)
			matching.layouts[matching.count++] = all.layouts[i];
	}
	return matching.count ? matching : (struct decoding){ 1, { { .first = bounds } } };
}

int lay_out_message(const void *address, int64_t count, intptr_t datatype, struct strided *layouts)
{
	struct decoding decoding = decode(datatype);
	intptr_t low, extent;

	if (mpi.get_extent(datatype, &low, &extent))
		return 0;
	for (int i = 0; i < decoding.count; i++) {
		layouts[i] = decoding.layouts[i];
		move(&layouts[i], (intptr_t)address);
		repeat(&layouts[i], count, extent);
	}
	return decoding.count;
}
