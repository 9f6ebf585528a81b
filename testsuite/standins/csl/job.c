#include "job.h"
#include "syntax/syntax.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

/* The file holds strings, each ended by a zero byte: the words, an empty string, then the path and
   the text of each source. */
#define SAVED_JOB "standin.job"

static char *read_file(const char *path, size_t *size, const struct where *where)
{
	struct stat status;
	FILE *file = fopen(path, "rb");

	if (!file || fstat(fileno(file), &status))
		fail(where, "cannot read %s: %s", path, strerror(errno));

	char *text = allocate(status.st_size + 1);

	*size = fread(text, 1, status.st_size, file);
	if (ferror(file))
		fail(where, "cannot read %s: %s", path, strerror(errno));
	fclose(file);
	return text;
}

static struct source *find_source(struct job *job, const char *path, const struct where *importer)
{
	size_t size;

	for (size_t i = 0; i < job->sources.count; i++)
		if (!strcmp(job->sources.items[i].path, path))
			return &job->sources.items[i];
	if (job->is_saved)
		fail(importer, "the compiled program lacks %s", path);

	struct source source = { .path = path, .text = read_file(path, &size, importer) };

	if (strlen(source.text) != size)
		fail(importer, "%s is not a text file", path);
	APPEND(job->sources, source);
	return &job->sources.items[job->sources.count - 1];
}

const struct node *parse_source(struct job *job, const char *name, const struct where *importer)
{
	const char *slash = importer && *name != '/' ? strrchr(importer->file, '/') : NULL;

	if (slash)
		name = format("%.*s/%s", (int)(slash - importer->file), importer->file, name);

	struct source *source = find_source(job, name, importer);

	if (!source->tree)
		source->tree = parse(tokenize(source->path, source->text));
	return source->tree;
}

struct job *job_from_arguments(int count, char **arguments)
{
	struct job *job = allocate(sizeof *job);

	for (int i = 0; i < count; i++)
		APPEND(job->words, arguments[i]);
	read_options(job);
	return job;
}

static FILE *create_output(const struct job *job, const char *name)
{
	FILE *file = fopen(format("%s/%s", job->output, name), "wb");

	if (!file)
		fail(NULL, "cannot write %s/%s: %s", job->output, name, strerror(errno));
	return file;
}

static void close_output(const struct job *job, FILE *file)
{
	if (ferror(file) || fclose(file))
		fail(NULL, "cannot write to %s: %s", job->output, strerror(errno));
}

static void save_parameters(const struct job *job)
{
	FILE *file = create_output(job, "out.json");

	fputs("{\"params\": {", file);
	for (size_t i = 0; i < job->parameters.count; i++)
		fprintf(file, "%s\"%s\": \"%lld\"", i ? ", " : "", job->parameters.items[i].name,
			(long long)job->parameters.items[i].value);
	fputs("}}\n", file);
	close_output(job, file);
}

void save_job(const struct job *job)
{
	if (mkdir(job->output, 0777) && errno != EEXIST)
		fail(NULL, "cannot create %s: %s", job->output, strerror(errno));
	save_parameters(job);

	FILE *file = create_output(job, SAVED_JOB);

	for (size_t i = 0; i < job->words.count; i++)
		fprintf(file, "%s%c", job->words.items[i], 0);
	fputc(0, file);
	for (size_t i = 0; i < job->sources.count; i++)
		fprintf(file, "%s%c%s%c", job->sources.items[i].path, 0, job->sources.items[i].text,
			0);
	close_output(job, file);
}

static const char *take_string(const char **next, const char *end)
{
	const char *string = *next;

	if (string >= end || string + strlen(string) == end)
		fail(NULL, "the compiled program is damaged");
	*next += strlen(string) + 1;
	return string;
}

struct job *load_job(const char *folder)
{
	struct job *job = allocate(sizeof *job);
	size_t size;
	const char *next = read_file(format("%s/" SAVED_JOB, folder), &size, NULL);
	const char *end = next + size;

	for (const char *word; *(word = take_string(&next, end));)
		APPEND(job->words, word);
	while (next < end) {
		struct source source = { .path = take_string(&next, end) };

		source.text = take_string(&next, end);
		APPEND(job->sources, source);
	}
	job->is_saved = true;
	read_options(job);
	return job;
}
