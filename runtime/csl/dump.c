/* STENCIL_DUMP: for each program that is loaded, a folder that repeats all that it was asked to do,
   and compares the answers with the CPU's.  */
#include "csl.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Regions that take turns in a loop would fill the disk. */
enum { MOST_FOLDERS = 32 };

static char *folder;
static FILE *job;
static int folder_count, file_count;

static void require(bool done)
{
	if (!done)
		quit("STENCIL_DUMP: %s", wafer.error);
}

/* An earlier dump, or another process's, is never overwritten. */
static void make_folder(const struct stencil_region *region)
{
	const char *slash = strrchr(region->file, '/');
	char *stem = new_text("%s/%s.%lld", sdk.dump_folder, slash ? slash + 1 : region->file,
			      (long long)region->line);
	char *path = new_text("%s", stem);

	for (char *end = path; (end = strchr(end + 1, '/')); *end = '/') {
		*end = 0;
		mkdir(path, 0777);
	}
	for (int serial = 2; mkdir(path, 0777); serial++) {
		require(errno == EEXIST ||
			fail_wafer("'%s' cannot be made: %s", path, strerror(errno)));
		free(path);
		path = new_text("%s-%d", stem, serial);
	}
	folder = realpath(path, NULL);
	require(folder || fail_wafer("'%s' cannot be found: %s", path, strerror(errno)));
	free(path);
	free(stem);
}

static void write_commands(const struct stencil_csl_region *program, const struct shape *shape)
{
	char *options = compiler_options(shape), *path = new_text("%s/commands.sh", folder);
	char *commands =
		sdk.cluster ? new_text("python3 cluster.py --cslc='%s'%s", options,
				       sdk.cluster == CLUSTER_SIMULATOR ? " --simulator" : "")
			    : new_text("cslc layout.csl %s\ncs_python run.py --name out", options);
	char *text = new_text(
		"#!/bin/sh\n"
		"# Builds the program, runs job.txt, and compares the results with the CPU's.\n"
		"# The arguments go to the script: %s--tolerance SHARE.\n"
		"set -e\ncd \"$(dirname \"$0\")\"\n%s --job job.txt%s \"$@\"\n",
		sdk.cluster ? "" : "--cmaddr IP:PORT, ", commands,
		program->inexact ? " --tolerance 0.0001" : "");

	require(write_file(folder, "commands.sh", text, strlen(text)));
	chmod(path, 0755);
	free(text);
	free(commands);
	free(path);
	free(options);
}

void open_job(const struct stencil_region *region, const struct shape *shape)
{
	if (sdk.dump_folder && folder_count++ == MOST_FOLDERS)
		fprintf(stderr, "stencil: STENCIL_DUMP stops after %d folders\n", MOST_FOLDERS);
	if (!sdk.dump_folder || folder_count > MOST_FOLDERS)
		return;
	make_folder(region);
	require(write_sources(folder, region->on_device));
	write_commands(region->on_device, shape);

	char *path = new_text("%s/job.txt", folder);

	job = fopen(path, "we");
	require(job || fail_wafer("'%s' cannot be written: %s", path, strerror(errno)));
	free(path);
	file_count = 0;
}

void close_job(void)
{
	if (job)
		fclose(job);
	free(folder);
	job = NULL;
	folder = NULL;
}

void add_to_job(const char *format, ...)
{
	va_list values;

	if (!job)
		return;
	va_start(values, format);
	vfprintf(job, format, values);
	va_end(values);
	require((!fflush(job) && !ferror(job)) ||
		fail_wafer("'%s/job.txt' cannot be written: %s", folder, strerror(errno)));
}

void add_image_to_job(const char *command, const char *stem, const uint32_t *image, int64_t words)
{
	if (!job)
		return;

	char *name = new_text("%s-%d.bin", stem, ++file_count);

	require(write_file(folder, name, image, (size_t)words * sizeof *image));
	add_to_job("%s %s\n", command, name);
	free(name);
}

void expect_cells(int64_t width, int64_t height, int64_t start, int64_t words,
		  const uint32_t *image)
{
	char *command =
		new_text("expect %d %d %d %d", (int)width, (int)height, (int)start, (int)words);

	add_image_to_job(command, "expected", image, width * height * words);
	free(command);
}
