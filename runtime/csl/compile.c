/* Runs cslc, unless the cache has what it would make. */
#include "base/cache.h"
#include "csl.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_ARGUMENTS = 16 };

char *compiler_options(const struct shape *shape)
{
	long long fabric[2];

	/* A real wafer needs its true size, and a simulator is the faster the smaller it is. */
	for (int axis = AXIS_X; axis < AXIS_Z; axis++)
		fabric[axis] =
			has_real_wafer() ? sdk.fabric[axis] : shape->pes[axis] + sdk.border[axis];
	return new_text(
		"--arch=%s --fabric-dims=%lld,%lld --fabric-offsets=4,1 "
		"--params=width:%d,height:%d,block_width:%d,block_height:%d,"
		"work_words:%d,grid_words:%d,script_words:%d,index_bits:%d,"
		"west_hops:%d,east_hops:%d,north_hops:%d,south_hops:%d --memcpy --channels=1 -o out",
		sdk.architecture, fabric[AXIS_X], fabric[AXIS_Y], (int)shape->pes[AXIS_X],
		(int)shape->pes[AXIS_Y], (int)shape->block[AXIS_X], (int)shape->block[AXIS_Y],
		(int)shape->work_words, (int)shape->grid_words, (int)shape->script_words,
		(int)shape->index_bits, (int)shape->hops[STENCIL_CSL_WEST],
		(int)shape->hops[STENCIL_CSL_EAST], (int)shape->hops[STENCIL_CSL_NORTH],
		(int)shape->hops[STENCIL_CSL_SOUTH]);
}

static char *key_for(const struct stencil_csl_region *program, const char *options)
{
	struct stat status = { 0 };

	stat(sdk.compiler, &status);

	char *key = new_text("%s %lld %lld %s", sdk.compiler, (long long)status.st_size,
			     (long long)status.st_mtime, options);

	for (int i = 0; i < STENCIL_CSL_FILES; i++) {
		char *longer = new_text("%s\n%s", key, program->texts[i]);

		free(key);
		key = longer;
	}
	return key;
}

static bool run_compiler(const char *folder, char *options)
{
	char *arguments[MOST_ARGUMENTS] = { sdk.compiler, "layout.csl" },
	     *summary = new_text("%s/out/out.json", folder);

	for (int i = 2; options; i++)
		arguments[i] = strsep(&options, " ");

	bool made = run_tool(arguments, folder, "cslc") &&
		    (!access(summary, R_OK) || fail_wafer("cslc made no out.json"));

	free(summary);
	return made;
}

bool compile_program(const char *folder, const struct stencil_csl_region *program,
		     const struct shape *shape)
{
	char *options = compiler_options(shape), *key = key_for(program, options);
	char *archive = read_cache(key);
	size_t bytes = 0;
	bool made = write_sources(folder, program) &&
		    (archive ? extract_archive(folder, archive) : run_compiler(folder, options));

	if (made && !archive && (archive = archive_folder(folder, "out", &bytes)))
		write_cache(key, archive, bytes);
	free(archive);
	free(key);
	free(options);
	return made;
}
