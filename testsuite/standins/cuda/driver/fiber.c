/* Fibers. A ucontext gets each onto its stack, once; from then on they switch by the compiler's
   own setjmp and longjmp, which make no system call. */
#include "driver.h"

#include <sys/mman.h>
#include <ucontext.h>

/* A thread may have 512 KB of local memory. */
enum { STACK_BYTES = 1 << 20, GUARD_BYTES = 64 << 10, CACHE_LINE = 64 };

typedef void *resume_point[5];

struct fiber {
	resume_point point;
	struct span stack;
	/* NULL once it has returned. */
	void (*body)(void);
	struct fiber *next_idle;
};

struct span fiber_stack;

static resume_point scheduler;
static struct fiber *running, *idle;

/* The builtins may not share a function. */
__attribute__((noinline)) static _Noreturn void jump(resume_point to)
{
	__builtin_longjmp(to, 1);
}

__attribute__((noinline)) static void transfer(resume_point from, resume_point to)
{
	if (!__builtin_setjmp(from))
		jump(to);
}

void suspend_fiber(void)
{
	transfer(running->point, scheduler);
}

static _Noreturn void serve(void)
{
	for (;;) {
		suspend_fiber();
		running->body();
		running->body = NULL;
	}
}

__attribute__((noinline)) static void enter(const ucontext_t *context)
{
	if (!__builtin_setjmp(scheduler))
		setcontext(context);
}

static void add_idle_fiber(void)
{
	static size_t count;
	ucontext_t context;
	char *mapping = mmap(NULL, GUARD_BYTES + STACK_BYTES, PROT_READ | PROT_WRITE,
			     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);

	if (mapping == MAP_FAILED || mprotect(mapping, GUARD_BYTES, PROT_NONE) ||
	    getcontext(&context))
		must(NULL);
	running = idle = must(calloc(1, sizeof *idle));
	/* Stacks of one size would all compete for the same sets of the cache. */
	idle->stack = (struct span){ mapping + GUARD_BYTES,
				     STACK_BYTES - count++ * 9 % 512 * CACHE_LINE };
	context.uc_stack = (stack_t){ .ss_sp = idle->stack.start, .ss_size = idle->stack.bytes };
	context.uc_link = NULL;
	makecontext(&context, serve, 0);
	enter(&context);
}

struct fiber *new_fiber(void (*body)(void))
{
	if (!idle)
		add_idle_fiber();

	struct fiber *fiber = idle;

	idle = fiber->next_idle;
	fiber->body = body;
	return fiber;
}

bool resume_fiber(struct fiber *fiber)
{
	running = fiber;
	fiber_stack = fiber->stack;
	transfer(scheduler, fiber->point);
	if (fiber->body)
		return true;
	fiber->next_idle = idle;
	idle = fiber;
	return false;
}
