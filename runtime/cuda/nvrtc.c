#include "nvrtc.h"
#include "base/cache.h"
#include "base/signals.h"

#include <dlfcn.h>
#include <locale.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#define NVRTC_FUNCTIONS(X)                                                                   \
	X(nvrtcVersion, int *, int *)                                                        \
	X(nvrtcGetNumSupportedArchs, int *)                                                  \
	X(nvrtcGetSupportedArchs, int *)                                                     \
	X(nvrtcCreateProgram, void **, const char *, const char *, int, const char *const *, \
	  const char *const *)                                                               \
	X(nvrtcCompileProgram, void *, int, const char *const *)                             \
	X(nvrtcGetProgramLogSize, void *, size_t *)                                          \
	X(nvrtcGetProgramLog, void *, char *)                                                \
	X(nvrtcGetCUBINSize, void *, size_t *)                                               \
	X(nvrtcGetCUBIN, void *, char *)                                                     \
	X(nvrtcGetPTXSize, void *, size_t *)                                                 \
	X(nvrtcGetPTX, void *, char *)                                                       \
	X(nvrtcDestroyProgram, void **)

/* NOLINTNEXTLINE(bugprone-macro-parentheses): NAME is declared here. */
#define X(name, ...) static int (*name)(__VA_ARGS__);
NVRTC_FUNCTIONS(X)
#undef X

/* The C library's hook for C++'s thread_local. Unlike atexit's, it runs before NVRTC's destructors.
 */
/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
int __cxa_thread_atexit_impl(void (*destructor)(void *), void *object, void *in_library);

/* NVRTC recurses deeply, and the program's limit on stacks may be small. */
enum { STACK_BYTES = 16 << 20 };

/* What we compile for. If it is not the card's own, we ask for PTX, which the driver finishes. */
static int architecture;
static bool has_started;

/* The latest that the card can run, or zero. */
static int best_architecture(void)
{
	int count = 0, best = 0;

	nvrtcGetNumSupportedArchs(&count);

	int *known = allocate(count, sizeof *known);

	nvrtcGetSupportedArchs(known);
	for (int i = 0; i < count; i++)
		best = known[i] <= card.architecture && known[i] > best ? known[i] : best;
	free(known);
	return best;
}

static void *open_release(int release)
{
	const char *toolkit = secure_getenv("CUDA_HOME");
	char *name = new_text("libnvrtc.so.%d", release);
	char *path =
		new_text("%s/lib64/%s", toolkit && *toolkit ? toolkit : "/usr/local/cuda", name);
	void *library = dlopen(name, RTLD_NOW);

	library = library ? library : dlopen(path, RTLD_NOW);
	free(path);
	free(name);
	return library;
}

#define FIND(name, ...) find_function(library, #name, &(name)) &&

/* A driver cannot load the images of a later release, and a release drops the oldest cards. */
bool find_nvrtc(void)
{
	bool has_any = false;

	has_started = false;
	for (int release = card.release; release >= OLDEST_RELEASE; release--) {
		void *library = open_release(release);

		if (!library)
			continue;
		if (!(NVRTC_FUNCTIONS(FIND) true))
			return false;
		if ((architecture = best_architecture()))
			return true;
		has_any = true;
	}
	if (has_any)
		return fail(
			"this NVRTC cannot compile for compute capability %d.%d; install an older libnvrtc",
			card.architecture / 10, card.architecture % 10);
	return fail(
		"CUDA's compiler libnvrtc.so.%d is neither on the library path nor in the toolkit's folder",
		card.release);
}

static char *architecture_option(void)
{
	return new_text("--gpu-architecture=%s_%d",
			architecture == card.architecture ? "sm" : "compute", architecture);
}

static const char *contraction_option(const struct compilation *compilation)
{
	return compilation->contracts ? "--fmad=true" : "--fmad=false";
}

char *key_of(const struct compilation *compilation)
{
	int major = 0, minor = 0;

	nvrtcVersion(&major, &minor);

	char *target = architecture_option();
	char *key = new_text("nvrtc %d.%d %s %s\n%s", major, minor, target,
			     contraction_option(compilation), compilation->text);

	free(target);
	return key;
}

static char *first_error(void *program)
{
	size_t bytes = 0;

	nvrtcGetProgramLogSize(program, &bytes);

	char *log = allocate(1, bytes + 1);

	nvrtcGetProgramLog(program, log);

	const char *error = strstr(log, "error"), *line = error ? error : log;
	char *text =
		new_text("CUDA could not compile a kernel: %.*s", (int)strcspn(line, "\n"), line);

	free(log);
	return text;
}

static void *compile(void *argument)
{
	struct compilation *job = argument;
	char *target = architecture_option();
	const char *options[] = { target, contraction_option(job), "--std=c++17" };
	bool is_ptx = architecture != card.architecture;
	void *program = NULL;

	if (nvrtcCreateProgram(&program, job->text, "stencil.cu", 0, NULL, NULL))
		job->error = new_text("CUDA could not start a compilation");
	else if (nvrtcCompileProgram(program, sizeof options / sizeof *options, options) ||
		 (is_ptx ? nvrtcGetPTXSize : nvrtcGetCUBINSize)(program, &job->bytes))
		job->error = first_error(program);
	else
		(is_ptx ? nvrtcGetPTX : nvrtcGetCUBIN)(program,
						       job->image = allocate(1, job->bytes));
	if (program)
		nvrtcDestroyProgram(&program);
	free(target);
	job->is_done = true;
	return NULL;
}

/* NVRTC's first compilation takes over these signals, and gives them back with other flags.
   Release 12.0 also resets the locale, each time.  */
static void compile_here(struct compilation *compilation)
{
	static const int signals[] = { SIGINT, SIGTERM, SIGXFSZ };
	enum { SIGNALS = sizeof signals / sizeof *signals };
	struct sigaction actions[SIGNALS];
	char *locale = new_text("%s", setlocale(LC_NUMERIC, NULL));

	for (int i = 0; i < SIGNALS; i++)
		sigaction(signals[i], NULL, &actions[i]);
	compile(compilation);
	for (int i = 0; i < SIGNALS; i++)
		sigaction(signals[i], &actions[i], NULL);
	if (strcmp(locale, setlocale(LC_NUMERIC, NULL)) != 0)
		setlocale(LC_NUMERIC, locale);
	free(locale);
}

/* Also if this run has ended too soon to use it. */
static void keep_image(const struct compilation *compilation)
{
	char *key = key_of(compilation);

	if (!compilation->error)
		write_cache(key, compilation->image, compilation->bytes);
	free(key);
}

void finish_compilation(struct compilation *compilation)
{
	if (atomic_exchange(&compilation->has_thread, false) && !settings.forked) {
		pthread_join(compilation->thread, NULL);
		keep_image(compilation);
	}
	/* Another thread may be the one that joins it. */
	while (!compilation->is_done && !settings.forked)
		sched_yield();
}

static void finish_before_exit(void *compilation)
{
	finish_compilation(compilation);
}

static bool start_thread(struct compilation *compilation)
{
	pthread_attr_t attributes;
	sigset_t held, own;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_BYTES);
	fill_asynchronous(&held);
	pthread_sigmask(SIG_BLOCK, &held, &own);
	compilation->has_thread =
		!pthread_create(&compilation->thread, &attributes, compile, compilation);
	pthread_sigmask(SIG_SETMASK, &own, NULL);
	pthread_attr_destroy(&attributes);
	if (compilation->has_thread)
		__cxa_thread_atexit_impl(finish_before_exit, compilation, &has_started);
	return compilation->has_thread;
}

void start_compilation(struct compilation *compilation)
{
	if (!has_started) {
		struct compilation nothing = { .text = "" };

		compile_here(&nothing);
		free(nothing.image);
		free(nothing.error);
		has_started = true;
	}
	compilation->is_done = false;
	if (strcmp(setlocale(LC_NUMERIC, NULL), "C") != 0 || !start_thread(compilation)) {
		compile_here(compilation);
		keep_image(compilation);
	}
}
