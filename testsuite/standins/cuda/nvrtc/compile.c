/* Runs the host's C++ compiler in a temporary folder. */
#include "compiler.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* The words of the command, each followed by a comma. */
#ifndef HOST_COMPILER
#define HOST_COMPILER "g++",
#endif

#define SOURCE "kernels.cc"
#define OBJECT "kernels.so"
#define MESSAGES "messages"

static const char *const command[] = {
	HOST_COMPILER SOURCE,
	"-o",
	OBJECT,
	"-std=c++17",
	"-O1",
	"-pipe",
	"-w",
	"-fmax-errors=10",
	"-fdiagnostics-plain-output",
	/* The language of a device. */
	"-nostdinc",
	"-fno-builtin",
	"-fno-strict-aliasing",
	"-fwrapv",
	"-fno-exceptions",
	"-fno-rtti",
	"-fno-threadsafe-statics",
	"-fno-stack-protector",
	/* Every access calls the driver. */
	"-fsanitize=kernel-address,alignment,bounds",
	"-fno-sanitize-recover=alignment,bounds",
	"--param=asan-instrumentation-with-call-threshold=0",
	"--param=asan-stack=0",
	"--param=asan-globals=0",
	/* A library that can be unloaded, with nothing in .bss but shared memory. */
	"-shared",
	"-fPIC",
	"-fno-plt",
	"-fvisibility=hidden",
	"-fno-gnu-unique",
	"-fno-asynchronous-unwind-tables",
	"-nostdlib",
	"-lm",
};

static const char **add_contraction(const char **word, bool contract)
{
	*word++ = contract ? "-ffp-contract=fast" : "-ffp-contract=off";
	if (!contract)
		return word;
	*word++ = "-fexpensive-optimizations";
#ifdef __x86_64__
	if (__builtin_cpu_supports("fma"))
		*word++ = "-mfma";
#endif
	return word;
}

/* The compiler sees none of the program's environment but its PATH. */
static int spawn(pid_t *child, const char **words, const char *folder)
{
	posix_spawn_file_actions_t actions;
	char *path;

	if (asprintf(&path, "PATH=%s", getenv("PATH") ?: "/usr/bin:/bin") < 0)
		return ENOMEM;

	char *environment[] = { path, "TMPDIR=.", "LC_ALL=C", NULL };

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_addchdir_np(&actions, folder);
	posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, MESSAGES, O_WRONLY | O_CREAT,
					 0600);
	posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);

	int error = posix_spawnp(child, words[0], &actions, NULL, (char **)words, environment);

	posix_spawn_file_actions_destroy(&actions);
	free(path);
	return error;
}

static bool run_compiler(const struct options *options, const char *folder, FILE *log)
{
	enum { MOST_ADDED_WORDS = 5 };
	const char *words[COUNT(command) + options->define_count + MOST_ADDED_WORDS];
	const char **word =
		add_contraction(mempcpy(words, command, sizeof command), options->contract);
	char architecture[32];
	pid_t child;
	int status = 0;

	snprintf(architecture, sizeof architecture, "-D__CUDA_ARCH__=%d0", options->architecture);
	*word++ = architecture;
	for (int i = 0; i < options->define_count; i++)
		*word++ = options->defines[i];
	*word = NULL;

	int error = spawn(&child, words, folder);

	if (error) {
		fprintf(log, "error: cannot run %s: %s\n", words[0], strerror(error));
		return false;
	}
	/* If the program reaps children itself, the status is lost, and the object file decides. */
	while (waitpid(child, &status, 0) < 0 && errno == EINTR)
		continue;
	return status == 0;
}

static FILE *open_in(const char *folder, const char *name, const char *mode)
{
	char path[PATH_MAX + NAME_MAX];

	snprintf(path, sizeof path, "%s/%s", folder, name);
	return fopen(path, mode);
}

static bool append_file(FILE *out, const char *folder, const char *name)
{
	FILE *in = open_in(folder, name, "re");
	char buffer[4096];

	if (!in)
		return false;
	for (size_t bytes; (bytes = fread(buffer, 1, sizeof buffer, in));)
		fwrite(buffer, 1, bytes, out);
	return fclose(in) == 0;
}

static bool write_source(const struct _nvrtcProgram *program, const char *folder)
{
	FILE *out = open_in(folder, SOURCE, "we");

	if (!out)
		return false;
	translate(out, program);
	return fclose(out) == 0;
}

static void read_image(struct _nvrtcProgram *program, int architecture, const char *folder)
{
	struct image_header header = { 0 };
	char *image;
	size_t bytes;
	FILE *out = must(open_memstream(&image, &bytes));

	fwrite(&header, sizeof header, 1, out);

	bool found = append_file(out, folder, OBJECT);

	if (fclose(out) || !found) {
		free(image);
		return;
	}
	header = standin_image_header(architecture, image + sizeof header, bytes - sizeof header);
	program->image = memcpy(image, &header, sizeof header);
	program->image_bytes = bytes;
}

static bool make_folder(char *folder, const char *parent)
{
	return parent && *parent &&
	       snprintf(folder, PATH_MAX, "%s/standin-cuda-XXXXXX", parent) < PATH_MAX &&
	       mkdtemp(folder);
}

static void remove_folder(const char *folder)
{
	int handle = open(folder, O_DIRECTORY | O_CLOEXEC);

	unlinkat(handle, SOURCE, 0);
	unlinkat(handle, OBJECT, 0);
	unlinkat(handle, MESSAGES, 0);
	close(handle);
	rmdir(folder);
}

void compile(struct _nvrtcProgram *program, const struct options *options, FILE *log)
{
	char folder[PATH_MAX];

	if (!make_folder(folder, getenv("TMPDIR")) && !make_folder(folder, "/tmp")) {
		fprintf(log, "error: cannot make a temporary folder: %s\n", strerror(errno));
		return;
	}
	if (!write_source(program, folder))
		fprintf(log, "error: cannot write in %s: %s\n", folder, strerror(errno));
	else if (run_compiler(options, folder, log))
		read_image(program, options->architecture + options->is_ptx * PTX_ARCHITECTURES,
			   folder);
	append_file(log, folder, MESSAGES);
	remove_folder(folder);
}
