#include "routines.h"
#include "base/settings.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct file {
	struct file *next;
	const struct stencil_routines *routines;
};

/* Sorted by function. Other threads may still be reading an earlier one, so none is freed. */
struct index {
	const struct index *earlier;
	int64_t count;
	struct stencil_routine at[];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct file *files;
static const struct index *latest;
/* The latest, or null once a file has come or gone. */
static _Atomic(const struct index *) current;

void stencil_add_routines(const struct stencil_routines *routines)
{
	require_interface_of(routines->abi, routines->file);

	struct file *file = allocate(1, sizeof *file);

	pthread_mutex_lock(&lock);
	*file = (struct file){ files, routines };
	files = file;
	current = NULL;
	pthread_mutex_unlock(&lock);
}

void stencil_remove_routines(const struct stencil_routines *routines)
{
	pthread_mutex_lock(&lock);
	for (struct file **link = &files, *file; (file = *link); link = &file->next)
		if (file->routines == routines) {
			*link = file->next;
			free(file);
			break;
		}
	current = NULL;
	pthread_mutex_unlock(&lock);
}

static int by_function(const void *a, const void *b)
{
	uintptr_t x = (uintptr_t)((const struct stencil_routine *)a)->function,
		  y = (uintptr_t)((const struct stencil_routine *)b)->function;

	return (x > y) - (x < y);
}

/* Null if there is no memory. */
static const struct index *build_index(void)
{
	size_t count = 0;

	for (const struct file *file = files; file; file = file->next)
		count += (size_t)file->routines->count;

	struct index *index = malloc(sizeof *index + count * sizeof *index->at);

	if (!index)
		return NULL;
	*index = (struct index){ latest, 0 };
	for (const struct file *file = files; file; file = file->next) {
		memcpy(index->at + index->count, file->routines->at,
		       (size_t)file->routines->count * sizeof *index->at);
		index->count += file->routines->count;
	}
	qsort(index->at, count, sizeof *index->at, by_function);
	return latest = index;
}

const struct stencil_routine *find_routine(const void *function)
{
	const struct index *index = current;
	struct stencil_routine key = { .function = (void *)function };

	if (!index) {
		pthread_mutex_lock(&lock);
		current = index = current ? current : build_index();
		pthread_mutex_unlock(&lock);
	}
	return index ? bsearch(&key, index->at, (size_t)index->count, sizeof key, by_function)
		     : NULL;
}
