#include "watch.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Room for malloc's header and an unused corner, but not for an object of its own. */
enum { SLACK = 31 };

struct stretch {
	const char *name;
	/* PAGES holds nothing but DATA and slack; it may be empty. */
	struct span data, pages;
	uint64_t hash;
};

atomic_bool is_watching;
static _Thread_local bool is_watcher;

static struct {
	const char *file, *names, *promise;
	int64_t line;
	struct stretch *stretches;
	int64_t count, capacity;
	pthread_t thread;
	int error;
	struct sigaction earlier;
} watch;

bool begin_watch(const char *file, int64_t line, const char *names, const char *promise)
{
	end_watch();
	if (atomic_exchange(&is_watching, true))
		return false;
	is_watcher = true;
	watch.file = file;
	watch.line = line;
	watch.names = names;
	watch.promise = promise;
	watch.count = 0;
	watch.thread = pthread_self();
	watch.error = errno;
	return true;
}

static char *page_of(char *address)
{
	return address - (uintptr_t)address % (uintptr_t)getpagesize();
}

void watch_array(const char *name, const struct spans *data)
{
	for (const struct span *span = data->at; span < data->at + data->count; span++) {
		struct span rows = *span;

		while (span + 1 < data->at + data->count && span[1].low - rows.high <= SLACK)
			rows.high = (++span)->high;

		struct span pages = { page_of(rows.low - SLACK + getpagesize() - 1),
				      page_of(rows.high) };

		if (pages.low >= pages.high)
			pages = (struct span){ rows.high, rows.high };
		if (reserve(&watch.stretches, &watch.capacity, watch.count + 1,
			    sizeof *watch.stretches))
			watch.stretches[watch.count++] = (struct stretch){ name, rows, pages, 0 };
	}
}

static uint64_t hash_of(const char *low, const char *high, uint64_t hash)
{
	for (; low < high; low++)
		hash = (hash ^ (unsigned char)*low) * UINT64_C(1099511628211);
	return hash;
}

static uint64_t hash_of_ends(const struct stretch *stretch)
{
	return hash_of(stretch->pages.high, stretch->data.high,
		       hash_of(stretch->data.low, stretch->pages.low, 1));
}

/* A constant array may be mapped for reading only. */
static void open_pages(char *low, const char *high)
{
	if (low < high && mprotect(low, (size_t)(high - low), PROT_READ | PROT_WRITE))
		mprotect(low, (size_t)(high - low), PROT_READ);
}

static void disarm(void)
{
	for (int64_t i = 0; i < watch.count; i++)
		open_pages(watch.stretches[i].pages.low, watch.stretches[i].pages.high);
	sigaction(SIGSEGV, &watch.earlier, NULL);
	is_watcher = false;
}

static _Noreturn void report(const char *array)
{
	quit("%s:%lld: verification failed: '%.*s' touches %s%s%s, but %s", watch.file,
	     (long long)watch.line, (int)strcspn(watch.names, " "), watch.names, array ? "'" : "",
	     array ? array : "a grid in a system call", array ? "'" : "", watch.promise);
}

static void on_fault(int signal, siginfo_t *fault, void *unused)
{
	char *address = fault->si_addr;
	struct span byte = { address, address + 1 };

	(void)unused;
	for (const struct stretch *stretch = watch.stretches;
	     stretch < watch.stretches + watch.count; stretch++) {
		if (!share_bytes(stretch->pages, byte))
			continue;
		if (pthread_equal(watch.thread, pthread_self()) &&
		    share_bytes(stretch->data, byte)) {
			disarm();
			report(stretch->name);
		}
		open_pages(page_of(address), page_of(address) + getpagesize());
		return;
	}
	/* The program's own fault now happens again. */
	if (is_watching)
		sigaction(signal, &watch.earlier, NULL);
}

void arm_watch(void)
{
	struct sigaction action = { .sa_sigaction = on_fault, .sa_flags = SA_SIGINFO };

	for (int64_t i = 0; i < watch.count; i++)
		watch.stretches[i].hash = hash_of_ends(&watch.stretches[i]);
	sigaction(SIGSEGV, &action, &watch.earlier);
	for (int64_t i = 0; i < watch.count; i++) {
		struct span pages = watch.stretches[i].pages;

		if (pages.low < pages.high)
			mprotect(pages.low, (size_t)(pages.high - pages.low), PROT_NONE);
	}
	errno = watch.error;
}

void finish_watch(void)
{
	int error = errno;

	if (!is_watcher)
		return;
	disarm();
	for (int64_t i = 0; i < watch.count; i++)
		if (hash_of_ends(&watch.stretches[i]) != watch.stretches[i].hash)
			report(watch.stretches[i].name);
	if (error == EFAULT && watch.error != EFAULT)
		report(NULL);
	is_watching = false;
	errno = error;
}
