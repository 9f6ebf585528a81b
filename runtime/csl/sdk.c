/* Finds the SDK's commands, and runs them with no shell. */
#include "csl.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* The PEs that memcpy takes; and those that a simulator, which pays for each, should be given. */
enum { BORDER_X = 7, BORDER_Y = 2, SIMULATED_PES = 16 };

struct sdk sdk;
struct wafer wafer;

bool fail_wafer(const char *format, ...)
{
	va_list values;

	free(wafer.error);
	va_start(values, format);
	if (vasprintf(&wafer.error, format, values) < 0)
		quit("there is no memory left");
	va_end(values);
	return false;
}

static const char *setting(const char *name)
{
	const char *value = secure_getenv(name);

	return value && *value ? new_text("%s", value) : NULL;
}

/* Tools run in other folders, so the path is absolute. It is not resolved, as a tool may go by the
   name of its link.  */
static char *find_tool(const char *name)
{
	const char *list = secure_getenv("PATH");
	char *here = getcwd(NULL, 0), *path = NULL;

	while (list && !path) {
		int length = (int)strcspn(list, ":");
		struct stat status;

		path = *list == '/' ? new_text("%.*s/%s", length, list, name)
				    : new_text("%s/%.*s/%s", here ? here : ".", length, list, name);
		if (access(path, X_OK) || stat(path, &status) || !S_ISREG(status.st_mode)) {
			free(path);
			path = NULL;
		}
		list = list[length] ? list + length + 1 : NULL;
	}
	free(here);
	return path;
}

static void limit_fabric(const char *text)
{
	char *end = NULL;
	int64_t width = strtoll(text, &end, 10),
		height = *end == 'x' ? strtoll(end + 1, &end, 10) : 0;

	if (*end || width < 1 || height < 1 || width > sdk.most[AXIS_X] ||
	    height > sdk.most[AXIS_Y])
		quit("STENCIL_CSL_FABRIC=%s is not WIDTHxHEIGHT, from 1x1 to %lldx%lld", text,
		     (long long)sdk.most[AXIS_X], (long long)sdk.most[AXIS_Y]);
	sdk.most[AXIS_X] = sdk.preferred[AXIS_X] = width;
	sdk.most[AXIS_Y] = sdk.preferred[AXIS_Y] = height;
}

static void choose_fabric(void)
{
	static const int64_t wse2[] = { 757, 996 }, wse3[] = { 762, 1172 };
	const char *name = secure_getenv("STENCIL_CSL_ARCH"),
		   *limit = secure_getenv("STENCIL_CSL_FABRIC");
	bool is_wse2 = name && !strcmp(name, "wse2");

	if (name && *name && !is_wse2 && strcmp(name, "wse3") != 0)
		quit("STENCIL_CSL_ARCH=%s is neither wse2 nor wse3", name);
	sdk.architecture = is_wse2 ? "wse2" : "wse3";
	for (int axis = AXIS_X; axis < AXIS_Z; axis++) {
		sdk.border[axis] = axis == AXIS_X ? BORDER_X : BORDER_Y;
		sdk.fabric[axis] = (is_wse2 ? wse2 : wse3)[axis];
		sdk.most[axis] = sdk.fabric[axis] - sdk.border[axis];
		sdk.preferred[axis] = has_real_wafer() ? sdk.most[axis] : SIMULATED_PES;
	}
	if (limit && *limit)
		limit_fabric(limit);
}

static void choose_cluster(void)
{
	const char *name = secure_getenv("STENCIL_CSL_CLUSTER");

	if (!name || !*name)
		return;
	if (strcmp(name, "wafer") != 0 && strcmp(name, "simulator") != 0)
		quit("STENCIL_CSL_CLUSTER=%s is neither wafer nor simulator", name);
	if (sdk.address)
		quit("STENCIL_CSL_ADDRESS is set, but a cluster chooses the wafer itself");
	sdk.cluster = strcmp(name, "wafer") != 0 ? CLUSTER_SIMULATOR : CLUSTER_WAFER;
}

void find_sdk(void)
{
	if (sdk.architecture)
		return;
	sdk.address = setting("STENCIL_CSL_ADDRESS");
	sdk.dump_folder = setting("STENCIL_DUMP");
	choose_cluster();
	choose_fabric();
	if (sdk.cluster) {
		sdk.python = find_tool("python3");
		sdk.missing =
			sdk.python ? NULL : "python3, for the cluster's client, is not on PATH";
		return;
	}
	sdk.compiler = find_tool("cslc");
	sdk.python = find_tool("cs_python");
	if (!sdk.compiler && !sdk.python)
		sdk.missing = "the Cerebras SDK's cslc and cs_python are not on PATH";
	else if (!sdk.compiler)
		sdk.missing = "the Cerebras SDK's cslc is not on PATH";
	else if (!sdk.python)
		sdk.missing = "the Cerebras SDK's cs_python is not on PATH";
}

static int await_status(pid_t child)
{
	int status = 0;

	while (waitpid(child, &status, 0) < 0 && errno == EINTR)
		;
	return status;
}

/* As posix_spawn, but through a child that ends at once. */
static int spawn_orphan(char *const *arguments, const posix_spawn_file_actions_t *actions,
			const posix_spawnattr_t *attributes)
{
	/* NOLINTBEGIN(clang-analyzer-*fork): fork would copy the program, and recall its arrays. */
	pid_t child = vfork();

	if (!child)
		_exit(posix_spawn(NULL, arguments[0], actions, attributes, arguments, environ));
	/* NOLINTEND(clang-analyzer-*fork) */
	return child < 0 ? errno : WEXITSTATUS(await_status(child));
}

/* The program's own input and output are not the tool's. Its errors go where the program's do.
   With no CHILD to receive its number, it is not the program's child.  */
static bool spawn(char *const *arguments, const char *folder, int channel, pid_t *child)
{
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	int error = posix_spawn_file_actions_init(&actions);

	/* The tool must not inherit the signals that are held. Its mask is empty. */
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
	if (!error) {
		for (int stream = STDIN_FILENO; stream <= STDOUT_FILENO && !error; stream++)
			error = channel < 0 || stream == STDIN_FILENO
					? posix_spawn_file_actions_addopen(&actions, stream,
									   "/dev/null", O_RDWR, 0)
					: posix_spawn_file_actions_adddup2(&actions, channel,
									   stream);
		error = error ? error : posix_spawn_file_actions_addchdir_np(&actions, folder);
		if (!error && child)
			error = posix_spawn(child, arguments[0], &actions, &attributes, arguments,
					    environ);
		else if (!error)
			error = spawn_orphan(arguments, &actions, &attributes);
		posix_spawn_file_actions_destroy(&actions);
	}
	posix_spawnattr_destroy(&attributes);
	return !error || fail_wafer("%s cannot be started: %s", arguments[0], strerror(error));
}

bool start_tool(char *const *arguments, const char *folder, int channel)
{
	return spawn(arguments, folder, channel, NULL);
}

/* A program that reaps its children itself leaves no status, and only the tool's work can tell. */
bool run_tool(char *const *arguments, const char *folder, const char *name)
{
	pid_t tool = -1;

	if (!spawn(arguments, folder, -1, &tool))
		return false;

	int status = await_status(tool);

	if (WIFSIGNALED(status))
		return fail_wafer("%s was ended by signal %d", name, WTERMSIG(status));
	return !WEXITSTATUS(status) ||
	       fail_wafer("%s failed with status %d", name, WEXITSTATUS(status));
}
