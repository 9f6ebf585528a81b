/* The options of cslc. */
#include "job.h"

#include <stdlib.h>
#include <string.h>

static _Noreturn void refuse(const char *option, const char *value)
{
	fail(NULL, "cannot understand %s=%s", option, value);
}

static void read_numbers(const char *option, const char *value, int *numbers, int count)
{
	const char *next = value;

	for (int i = 0; i < count; i++) {
		char *end;
		long number = strtol(next, &end, 10);

		if (end == next || *end != (i + 1 < count ? ',' : 0) || number < 0 ||
		    number > INT32_MAX)
			refuse(option, value);
		numbers[i] = (int)number;
		next = end + 1;
	}
}

static void read_parameters(struct job *job, const char *value)
{
	char *end;

	for (const char *next = value;; next = end + 1) {
		const char *colon = strchr(next, ':');

		if (!colon)
			refuse("--params", value);

		struct parameter parameter = { intern(next, colon - next),
					       strtoll(colon + 1, &end, 10) };

		if (end == colon + 1 || (*end && *end != ','))
			refuse("--params", value);
		for (size_t i = 0; i < job->parameters.count; i++)
			if (job->parameters.items[i].name == parameter.name)
				fail(NULL, "--params sets '%s' twice", parameter.name);
		APPEND(job->parameters, parameter);
		if (!*end)
			return;
	}
}

static void read_option(struct job *job, const char *option, const char *value)
{
	int number;

	if (!strcmp(option, "-o")) {
		job->output = value;
	} else if (!strcmp(option, "--arch")) {
		if (strcmp(value, "wse2") != 0 && strcmp(value, "wse3") != 0)
			refuse(option, value);
		job->architecture = strcmp(value, "wse2") ? WSE3 : WSE2;
	} else if (!strcmp(option, "--fabric-dims")) {
		read_numbers(option, value, job->fabric, 2);
	} else if (!strcmp(option, "--fabric-offsets")) {
		read_numbers(option, value, job->offsets, 2);
	} else if (!strcmp(option, "--channels")) {
		read_numbers(option, value, &job->channels, 1);
	} else if (!strcmp(option, "--params")) {
		read_parameters(job, value);
	} else if (!strcmp(option, "--width-west-buf") || !strcmp(option, "--width-east-buf")) {
		read_numbers(option, value, &number, 1);
		if (number)
			fail(NULL, "%s is modelled only as 0", option);
	} else if (!strcmp(option, "--max-inlined-iterations")) {
		read_numbers(option, value, &number, 1);
	} else {
		fail(NULL, "unknown option %s", option);
	}
}

static void check_options(const struct job *job)
{
	static const int whole_fabric[][2] = { [WSE2] = { 757, 996 }, [WSE3] = { 762, 1172 } };
	const int *most = whole_fabric[job->architecture];

	if (!job->layout_file)
		fail(NULL, "no layout file is named");
	if (!job->uses_memcpy)
		fail(NULL, "only programs built with --memcpy are modelled");
	if (job->channels < 1 || job->channels > 16)
		fail(NULL, "--channels must be between 1 and 16");
	if (job->offsets[0] < 4 || job->offsets[1] < 1)
		fail(NULL, "--memcpy needs --fabric-offsets of at least 4,1");
	if (job->fabric[0] > most[0] || job->fabric[1] > most[1])
		fail(NULL, "--fabric-dims exceeds the wafer's %d,%d", most[0], most[1]);
}

void read_options(struct job *job)
{
	job->output = "out";
	for (size_t i = 0; i < job->words.count; i++) {
		const char *word = job->words.items[i];
		const char *equals = strchr(word, '=');

		if (*word != '-') {
			if (job->layout_file)
				fail(NULL, "'%s' is a second layout file", word);
			job->layout_file = word;
		} else if (!strcmp(word, "--memcpy")) {
			job->uses_memcpy = true;
		} else if (!strcmp(word, "--verbose")) {
			continue;
		} else if (equals) {
			read_option(job, intern(word, equals - word), equals + 1);
		} else {
			read_option(job, word, ++i < job->words.count ? job->words.items[i] : "");
		}
	}
	check_options(job);
}
