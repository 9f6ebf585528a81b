/* A command line of cslc and the sources that it reads. Saved together, they stand for the
   compiled program. */
#pragma once

#include "support.h"

enum architecture { WSE2, WSE3 };

struct source {
	const char *path, *text;
	const struct node *tree;
};

struct parameter {
	const char *name;
	int64_t value;
};

struct job {
	LIST(const char *) words;
	LIST(struct source) sources;
	bool is_saved; /* Every source is already listed. */

	const char *layout_file, *output;
	enum architecture architecture;
	int fabric[2], offsets[2], channels;
	bool uses_memcpy;
	LIST(struct parameter) parameters;
};

struct job *job_from_arguments(int count, char **arguments);
void save_job(const struct job *job);
struct job *load_job(const char *folder);

/* NAME is relative to the file of IMPORTER, if there is one. */
const struct node *parse_source(struct job *job, const char *name, const struct where *importer);

/* Fills in the job from its words. */
void read_options(struct job *job);
