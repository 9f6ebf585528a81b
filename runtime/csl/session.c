/* Keeps a program loaded: run.py stays alive, takes commands from a named pipe, and answers on its
   standard output.  */
#include "csl.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static struct {
	/* Holds the program, and the file through which cells pass. */
	char *folder;
	pid_t owner;
	/* Open for reading too, so that neither opening nor writing depends on run.py. */
	int commands;
	FILE *channel;
} session;

static const char cells_file[] = "cells.bin", commands_file[] = "commands";

/* The SDK may print what it likes in between. With no ANSWER it waits for the channel to close. */
static bool await_answer(const char *answer)
{
	char *line = NULL;
	size_t capacity = 0;
	bool done = false;

	while (!done) {
		errno = 0;
		if (getline(&line, &capacity, session.channel) >= 0)
			done = answer && !strcmp(line, answer);
		else if (errno == EINTR)
			clearerr(session.channel);
		else
			break;
	}
	free(line);
	return done;
}

static const char *name_of_python(void)
{
	return sdk.cluster ? "the cluster's client" : "cs_python";
}

/* False if run.py ends first. */
static bool send_line(const char *line)
{
	while (*line) {
		struct pollfd ends[] = { { session.commands, POLLOUT, 0 },
					 { fileno(session.channel), 0, 0 } };

		if ((poll(ends, 2, -1) < 0 && errno != EINTR) || ends[1].revents)
			return false;
		line += max(write(session.commands, line, strlen(line)), 0);
	}
	return true;
}

static bool stop_python(void)
{
	if (!session.channel)
		return true;

	bool stopped = send_line("stop\n") && await_answer("stencil: stopped\n");

	close(session.commands);
	await_answer(NULL);
	fclose(session.channel);
	session.channel = NULL;
	return stopped;
}

/* Frees LINE. */
static bool command(char *line)
{
	bool done = send_line(line) && await_answer("stencil: done\n");

	free(line);
	if (!done)
		stop_python();
	return done || fail_wafer("%s ended before its work was done", name_of_python());
}

static bool open_commands(void)
{
	char *path = new_text("%s/%s", session.folder, commands_file);
	bool opened = !mkfifo(path, 0600) &&
		      (session.commands = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC)) >= 0;

	if (!opened)
		fail_wafer("'%s' cannot be made: %s", path, strerror(errno));
	free(path);
	return opened;
}

static void start_python(char *const *arguments)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC)) {
		fail_wafer("there is no pipe for %s: %s", name_of_python(), strerror(errno));
		return;
	}

	bool started = start_tool(arguments, session.folder, ends[1]);

	close(ends[1]);
	if (!started)
		close(ends[0]);
	else if (!(session.channel = fdopen(ends[0], "r")))
		quit("there is no memory left");
}

static bool start_session(const struct shape *shape)
{
	if (!open_commands())
		return false;

	char *options = compiler_options(shape), *job = new_text("--job=%s", commands_file);
	char *first = sdk.cluster ? new_text("--cslc=%s", options) : new_text("--name=out");
	char *last = sdk.address			? new_text("--cmaddr=%s", sdk.address)
		     : sdk.cluster == CLUSTER_SIMULATOR ? new_text("--simulator")
							: NULL;

	start_python((char *[]){ sdk.python, sdk.cluster ? "cluster.py" : "run.py", first, job,
				 "--acknowledge", last, NULL });
	if (!session.channel)
		close(session.commands);
	free(last);
	free(first);
	free(job);
	free(options);
	return session.channel;
}

static bool make_folder(void)
{
	const char *root = secure_getenv("TMPDIR");
	char *folder = new_text("%s/stencil-csl-XXXXXX", root && *root ? root : "/tmp");

	/* The program may change its own folder. */
	if (!mkdtemp(folder) || !(session.folder = realpath(folder, NULL)))
		fail_wafer("'%s' cannot be made: %s", folder, strerror(errno));
	free(folder);
	return session.folder;
}

void unload_program(void)
{
	if (!stop_python())
		fprintf(stderr, "stencil: %s failed as it left the wafer\n", name_of_python());
	if (session.folder)
		remove_folder(session.folder);
	free(session.folder);
	session.folder = NULL;
	wafer.record = NULL;
	close_job();
}

__attribute__((destructor)) static void unload_at_exit(void)
{
	if (session.owner == getpid())
		unload_program();
}

bool load_program(const struct stencil_region *region, const struct shape *shape)
{
	unload_program();
	session.owner = getpid();
	wafer.record = region->record;
	wafer.shape = *shape;
	open_job(region, shape);
	return sdk.missing ||
	       (make_folder() &&
		(sdk.cluster ? write_sources(session.folder, region->on_device)
			     : compile_program(session.folder, region->on_device, shape)) &&
		start_session(shape));
}

bool put_cells(int64_t start, int64_t words, const uint32_t *image)
{
	int64_t count = wafer.shape.pes[AXIS_X] * wafer.shape.pes[AXIS_Y] * words;
	char *put = new_text("put %d %d", (int)start, (int)words);

	add_image_to_job(put, "input", image, count);

	bool done = sdk.missing ||
		    (write_file(session.folder, cells_file, image, (size_t)count * sizeof *image) &&
		     command(new_text("%s %s\n", put, cells_file)));

	free(put);
	return done;
}

bool get_cells(int64_t width, int64_t height, int64_t start, int64_t words, uint32_t *image)
{
	return sdk.missing || (command(new_text("get %d %d %d %d %s\n", (int)width, (int)height,
						(int)start, (int)words, cells_file)) &&
			       read_file(session.folder, cells_file, image,
					 (size_t)(width * height * words) * sizeof *image));
}

bool run_script(const int32_t *script, int64_t words)
{
	char *line = allocate(words + 1, sizeof " -2147483648"), *end = stpcpy(line, "run");

	for (int64_t i = 0; i < words; i++)
		end += sprintf(end, " %d", script[i]);
	*end = '\n';
	add_to_job("%s", line);
	if (!sdk.missing)
		return command(line);
	free(line);
	return true;
}
