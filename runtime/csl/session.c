/* Keeps a program loaded: run.py stays alive under cs_python, and takes commands over a socket. */
#include "csl.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static struct {
	/* Holds the program, and the file through which cells pass. */
	char *folder;
	pid_t owner;
	FILE *channel;
} session;

static const char cells_file[] = "cells.bin";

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

/* The end of its input tells run.py to stop. */
static bool stop_python(void)
{
	if (!session.channel)
		return true;
	shutdown(fileno(session.channel), SHUT_WR);

	bool stopped = await_answer("stencil: stopped\n");

	await_answer(NULL);
	fclose(session.channel);
	session.channel = NULL;
	return stopped;
}

/* Frees LINE. */
static bool command(char *line)
{
	const char *rest = line;

	while (*rest) {
		ssize_t sent = send(fileno(session.channel), rest, strlen(rest), MSG_NOSIGNAL);

		if (sent < 0 && errno != EINTR)
			break;
		rest += max(sent, 0);
	}

	bool done = !*rest && await_answer("stencil: done\n");

	free(line);
	if (!done)
		stop_python();
	return done || fail_wafer("cs_python ended before its work was done");
}

static bool start_python(void)
{
	char *address = sdk.address ? new_text("--cmaddr=%s", sdk.address) : NULL;
	char *arguments[] = { sdk.python, "run.py", "--name=out", "--acknowledge", address, NULL };
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends)) {
		fail_wafer("there is no socket for cs_python: %s", strerror(errno));
	} else {
		bool started = start_tool(arguments, session.folder, ends[1]);

		close(ends[1]);
		if (!started)
			close(ends[0]);
		else if (!(session.channel = fdopen(ends[0], "r")))
			quit("there is no memory left");
	}
	free(address);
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
		fputs("stencil: cs_python failed as it left the wafer\n", stderr);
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
	       (make_folder() && compile_program(session.folder, region->on_device, shape) &&
		start_python());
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
