#include "pool.h"
#include "base/signals.h"
#include "event.h"

#include <link.h>
#include <omp.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/resource.h>

enum {
	STACK_BYTES = 512 << 10,
	/* Stacks take at most this part of a limited address space. */
	SPACE_TO_STACKS = 32,
	/* Each member wakes this many others. */
	FAN_OUT = 4,
};

enum state { IDLE, OFFERED, BUSY, DISMISSED };

struct offer {
	work_function *work;
	void *job;
	bool spins;
	int count;
	/* By member, as indexes of WORKERS. The first is unused. */
	int16_t members[MOST_THREADS];
};

struct worker {
	_Alignas(CACHE_LINE) atomic_int state;
	/* Any change of state, either way. */
	struct event event;
	/* To one caller, who sets the next two. */
	atomic_bool is_lent;
	const struct offer *offer;
	int member;
	pthread_t thread;
};

static struct worker workers[MOST_THREADS - 1];
static atomic_int worker_count, caller_count;
/* No more can be had. */
static atomic_bool is_full;
/* Guards the making and ending of workers, and the count of threads that have used them. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int user_count;
static pthread_key_t user_key;
static _Thread_local bool is_user;

static void wake_after(const struct offer *offer, int member)
{
	for (int i = FAN_OUT * member + 1; i <= FAN_OUT * (member + 1) && i < offer->count; i++)
		announce(&workers[offer->members[i]].event);
}

static bool change_state(struct worker *worker, int from, int to)
{
	return worker->state == from && atomic_compare_exchange_strong(&worker->state, &from, to);
}

static void *serve(void *argument)
{
	struct worker *worker = argument;

	for (bool spins = false;;) {
		struct waiter waiter = begin_wait(&worker->event, spins);

		while (worker->state != DISMISSED && !change_state(worker, OFFERED, BUSY))
			wait_more(&waiter);
		end_wait(&waiter);
		if (worker->state == DISMISSED)
			return NULL;
		spins = worker->offer->spins;
		wake_after(worker->offer, worker->member);
		worker->offer->work(worker->offer->job, worker->member);
		worker->state = IDLE;
		announce(&worker->event);
	}
}

/* The process ends when its last thread does, so ours must not outlive the program's. */
static void lose_user(void *unused)
{
	(void)unused;
	pthread_mutex_lock(&lock);
	is_user = false;
	for (user_count--; !user_count && worker_count; worker_count--) {
		struct worker *worker = &workers[worker_count - 1];

		worker->state = DISMISSED;
		announce(&worker->event);
		pthread_join(worker->thread, NULL);
	}
	pthread_mutex_unlock(&lock);
}

static void forget_workers(void)
{
	lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
	worker_count = caller_count = 0;
	is_full = false;
	user_count = is_user;
}

static void open_pool(void)
{
	is_full = pthread_key_create(&user_key, lose_user) ||
		  pthread_atfork(NULL, NULL, forget_workers);
}

static void add_user(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, open_pool);
	pthread_mutex_lock(&lock);
	is_user = true;
	user_count++;
	pthread_setspecific(user_key, &user_count);
	pthread_mutex_unlock(&lock);
}

/* The C library takes the program's thread-local variables out of each stack. */
static int add_local_bytes(struct dl_phdr_info *object, size_t size, void *total)
{
	(void)size;
	for (int i = 0; i < object->dlpi_phnum; i++)
		if (object->dlpi_phdr[i].p_type == PT_TLS)
			*(size_t *)total +=
				object->dlpi_phdr[i].p_memsz + object->dlpi_phdr[i].p_align;
	return 0;
}

/* Under OMP_PROC_BIND the caller is bound to one place, which a new thread would inherit. */
static void bind_to_place(pthread_attr_t *attributes, int member, int threads)
{
	int places = omp_get_num_places();

	if (!places)
		return;

	int place = (int)((max(omp_get_place_num(), 0) + member * max(places / threads, 1)) %
			  places),
	    count = omp_get_place_num_procs(place), cpus[count];
	cpu_set_t allowed = { 0 };

	omp_get_place_proc_ids(place, cpus);
	while (count--)
		CPU_SET(cpus[count], &allowed);
	pthread_attr_setaffinity_np(attributes, sizeof allowed, &allowed);
}

static bool add_worker(int threads)
{
	struct worker *worker = &workers[worker_count];
	size_t stack_bytes = STACK_BYTES;
	pthread_attr_t attributes;
	struct rlimit space;

	dl_iterate_phdr(add_local_bytes, &stack_bytes);
	getrlimit(RLIMIT_AS, &space);
	if (space.rlim_cur / SPACE_TO_STACKS / stack_bytes <= (rlim_t)worker_count)
		return false;
	*worker = (struct worker){ .state = IDLE };
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, stack_bytes);
	bind_to_place(&attributes, worker_count + 1, threads);

	bool is_made = !pthread_create(&worker->thread, &attributes, serve, worker);

	pthread_attr_destroy(&attributes);
	worker_count += is_made;
	return is_made;
}

/* A thread starts with its maker's mask. */
static void grow_pool(int threads)
{
	sigset_t blocked, own;

	fill_asynchronous(&blocked);
	pthread_sigmask(SIG_BLOCK, &blocked, &own);
	pthread_mutex_lock(&lock);
	while (!is_full && worker_count < threads - 1)
		is_full = !add_worker(threads);
	pthread_mutex_unlock(&lock);
	pthread_sigmask(SIG_SETMASK, &own, NULL);
}

/* Callers that run at once share the workers, and count as threads themselves. */
static void borrow_workers(struct offer *offer, int threads)
{
	int wanted = (int)divide_up(threads, ++caller_count), count = worker_count;

	for (int i = 0; i < count && offer->count < wanted; i++)
		if (!workers[i].is_lent && !atomic_exchange(&workers[i].is_lent, true)) {
			workers[i].offer = offer;
			workers[i].member = offer->count;
			offer->members[offer->count++] = (int16_t)i;
		}
}

static void return_worker(struct worker *worker, bool spins)
{
	struct waiter waiter = begin_wait(&worker->event, spins);

	while (worker->state != IDLE && !change_state(worker, OFFERED, IDLE))
		wait_more(&waiter);
	end_wait(&waiter);
	atomic_store_explicit(&worker->is_lent, false, memory_order_release);
}

int run_in_pool(int threads, bool spins, work_function *work, void *job)
{
	struct offer offer;

	offer.work = work;
	offer.job = job;
	offer.spins = spins;
	offer.count = 1;
	if (!is_user)
		add_user();
	if (worker_count < threads - 1 && !is_full)
		grow_pool(threads);
	borrow_workers(&offer, threads);
	for (int i = 1; i < offer.count; i++)
		workers[offer.members[i]].state = OFFERED;
	wake_after(&offer, 0);
	work(job, 0);
	for (int i = 1; i < offer.count; i++)
		return_worker(&workers[offer.members[i]], spins);
	caller_count--;
	return offer.count;
}
