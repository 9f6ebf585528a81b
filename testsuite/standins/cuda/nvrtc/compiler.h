/* What the parts of libnvrtc share. */
#ifndef STANDIN_COMPILER_H
#define STANDIN_COMPILER_H

#include "../common.h"

struct _nvrtcProgram {
	char *text, *name, *log, *image;
	size_t image_bytes;
	bool is_ptx;
};

struct options {
	int architecture;
	bool contract, is_ptx;
	const char **defines;
	int define_count;
};

/* translate.c: writes PROGRAM as C++ for the host, with its lines numbered as they were. */
void translate(FILE *out, const struct _nvrtcProgram *program);

/* compile.c: sets the image of PROGRAM, unless it fails. Messages go to LOG. */
void compile(struct _nvrtcProgram *program, const struct options *options, FILE *log);

#endif
