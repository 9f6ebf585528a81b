/* The kernel gives a process's signal to its main thread unless that one blocks it, and otherwise
   to any other, such as one of libgomp's. So while the main thread holds a signal, a forwarder
   stands in for the handler and passes the signal back to it.  */
#include "signals.h"

#include <dlfcn.h>
#include <errno.h>
#include <omp.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Scans this far apart take about a hundredth of the time. */
enum { SCAN_NANOSECONDS = 1000000 };

/* What the forwarders have replaced. Only the main thread changes these. */
static struct sigaction actions[NSIG];
static sigset_t forwarded;

void fill_asynchronous(sigset_t *set)
{
	static const int faults[] = { SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGABRT };

	sigfillset(set);
	for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
		sigdelset(set, faults[i]);
}

static bool is_handler(const struct sigaction *action)
{
	return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

/* UCX, which lies under most clusters' MPI, takes SIGHUP as it loads, only to raise its log level.
 */
static bool is_for_ucx(int number, const struct sigaction *action)
{
	Dl_info owner;

	return number == SIGHUP && dladdr((void *)action->sa_handler, &owner) && owner.dli_fname &&
	       strstr(owner.dli_fname, "/libucs.so");
}

static void scan_handlers(struct signal_hold *hold)
{
	int error = errno;
	struct sigaction action;

	fill_asynchronous(&hold->caught);
	/* A profiler must see where the time goes. */
	sigdelset(&hold->caught, SIGPROF);
	hold->has_caught = false;
	for (int number = 1; number < NSIG; number++)
		if (sigismember(&hold->caught, number) == 1 && !sigaction(number, NULL, &action) &&
		    is_handler(&action) && !is_for_ucx(number, &action))
			hold->has_caught = true;
		else
			sigdelset(&hold->caught, number);
	hold->is_current = true;
	hold->scanned_at = now();
	errno = error;
}

/* One that was sent to this very thread is not the main thread's. */
static void forward(int number, siginfo_t *info, void *context)
{
	const struct sigaction *action = &actions[number];
	int error = errno;

	if (info->si_code == SI_TKILL || syscall(SYS_gettid) == getpid()) {
		if (action->sa_flags & SA_SIGINFO)
			action->sa_sigaction(number, info, context);
		else
			action->sa_handler(number);
		return;
	}
	/* Only a queued signal's details may be passed on. */
	if (syscall(SYS_rt_tgsigqueueinfo, getpid(), getpid(), number, info))
		syscall(SYS_tgkill, getpid(), getpid(), number);
	errno = error;
}

/* A write raises these two on the thread that made it. */
static void leave_out_writers(sigset_t *set)
{
	sigdelset(set, SIGPIPE);
	sigdelset(set, SIGXFSZ);
}

static void install_forwarders(struct signal_hold *hold)
{
	hold->forwards = hold->has_caught && syscall(SYS_gettid) == getpid();
	if (!hold->forwards)
		return;
	sigandset(&forwarded, &hold->caught, &hold->added);
	leave_out_writers(&forwarded);
	for (int number = 1; number < NSIG; number++) {
		if (sigismember(&forwarded, number) != 1)
			continue;
		sigaction(number, NULL, &actions[number]);

		struct sigaction forwarder = actions[number];

		forwarder.sa_sigaction = forward;
		forwarder.sa_flags = (int)((unsigned)forwarder.sa_flags & ~SA_RESETHAND) |
				     SA_SIGINFO | SA_RESTART;
		if (is_handler(&actions[number]))
			sigaction(number, &forwarder, NULL);
		else
			sigdelset(&forwarded, number);
	}
}

/* Another thread may have set a handler of its own meanwhile. */
static void remove_forwarders(const struct signal_hold *hold)
{
	struct sigaction current;

	for (int number = 1; number < NSIG && hold->forwards; number++)
		if (sigismember(&forwarded, number) == 1 &&
		    !sigaction(number, &actions[number], &current) &&
		    current.sa_sigaction != forward)
			sigaction(number, &current, NULL);
}

bool is_own_hold(const struct signal_hold *hold)
{
	return pthread_equal(hold->thread, pthread_self());
}

static void take_away(sigset_t *set, const sigset_t *other)
{
	for (size_t i = 0; i < sizeof *set; i++)
		((unsigned char *)set)[i] &= (unsigned char)~((const unsigned char *)other)[i];
}

static void narrow_blanket(struct signal_hold *hold)
{
	sigset_t uncaught = hold->added;

	remove_forwarders(hold);
	scan_handlers(hold);
	take_away(&uncaught, &hold->caught);
	take_away(&hold->added, &uncaught);
	pthread_sigmask(SIG_UNBLOCK, &uncaught, NULL);
	install_forwarders(hold);
	hold->is_blanket = false;
	hold->is_held = hold->has_caught;
}

bool catches_signals(struct signal_hold *hold)
{
	if (is_own_hold(hold) && hold->is_held && hold->is_blanket)
		narrow_blanket(hold);
	else if (is_own_hold(hold) && !hold->is_held && !hold->is_current)
		scan_handlers(hold);
	return hold->has_caught;
}

/* A thread that is made while signals are held would block them for good. */
static void start_team(struct signal_hold *hold)
{
	if (hold->team_size <= 1 || hold->team_size == hold->started_size || omp_in_parallel())
		return;
#pragma omp parallel
#pragma omp master
	hold->started_size = hold->team_size;
}

void hold_signals(struct signal_hold *hold)
{
	sigset_t own;

	if (hold->is_held || (hold->is_current && !hold->has_caught) || !is_own_hold(hold))
		return;
	if (!hold->is_current && now() - hold->scanned_at > SCAN_NANOSECONDS &&
	    !catches_signals(hold))
		return;
	start_team(hold);
	hold->is_blanket = !hold->is_current;
	hold->added = hold->caught;
	if (hold->is_blanket) {
		fill_asynchronous(&own);
		sigdelset(&own, SIGPROF);
		leave_out_writers(&own);
		sigorset(&hold->added, &hold->added, &own);
	}
	pthread_sigmask(SIG_BLOCK, &hold->added, &own);
	take_away(&hold->added, &own);
	hold->is_held = true;
	install_forwarders(hold);
}

bool is_signal_waiting(const struct signal_hold *hold)
{
	sigset_t waiting = { 0 };

	if (!hold->is_held || !is_own_hold(hold))
		return false;
	sigpending(&waiting);
	for (int number = 1; number < NSIG; number++)
		if (sigismember(&waiting, number) == 1 && sigismember(&hold->added, number) == 1)
			return true;
	return false;
}

void release_signals(struct signal_hold *hold)
{
	if (!hold->is_held || !is_own_hold(hold))
		return;
	hold->is_held = false;
	remove_forwarders(hold);
	pthread_sigmask(SIG_UNBLOCK, &hold->added, NULL);
}
