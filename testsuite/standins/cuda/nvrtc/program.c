/* NVRTC's entry points and options. */
#include "compiler.h"

#include <string.h>

nvrtcResult nvrtcVersion(int *major, int *minor)
{
	if (!major || !minor)
		return NVRTC_ERROR_INVALID_INPUT;
	/* No release has it, so a cache keeps these images apart from real ones. */
	*major = 13;
	*minor = 999;
	return NVRTC_SUCCESS;
}

const char *nvrtcGetErrorString(nvrtcResult result)
{
	switch (result) {
	case NVRTC_SUCCESS:
		return "NVRTC_SUCCESS";
	case NVRTC_ERROR_INVALID_INPUT:
		return "NVRTC_ERROR_INVALID_INPUT";
	case NVRTC_ERROR_INVALID_PROGRAM:
		return "NVRTC_ERROR_INVALID_PROGRAM";
	case NVRTC_ERROR_INVALID_OPTION:
		return "NVRTC_ERROR_INVALID_OPTION";
	case NVRTC_ERROR_COMPILATION:
		return "NVRTC_ERROR_COMPILATION";
	}
	return "NVRTC_ERROR unknown";
}

nvrtcResult nvrtcCreateProgram(nvrtcProgram *program, const char *text, const char *name,
			       int header_count, const char *const *headers,
			       const char *const *header_names)
{
	(void)headers;
	(void)header_names;
	if (!program)
		return NVRTC_ERROR_INVALID_PROGRAM;
	if (!text || header_count)
		return NVRTC_ERROR_INVALID_INPUT;
	*program = must(malloc(sizeof **program));
	**program = (struct _nvrtcProgram){
		.text = must(strdup(text)),
		.name = must(strdup(name && *name ? name : "default_program")),
		.log = must(strdup("")),
	};
	return NVRTC_SUCCESS;
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram *program)
{
	if (!program || !*program)
		return NVRTC_ERROR_INVALID_PROGRAM;
	free((*program)->text);
	free((*program)->name);
	free((*program)->log);
	free((*program)->image);
	free(*program);
	*program = NULL;
	return NVRTC_SUCCESS;
}

static bool read_architecture(struct options *options, const char *option)
{
	static const char prefix[] = "--gpu-architecture=sm_";
	static const char *const known[] = { "75", "80",  "86",	 "87",	"88",  "89",
					     "90", "100", "103", "110", "120", "121" };

	if (strncmp(option, prefix, strlen(prefix)) != 0)
		return false;
	for (size_t i = 0; i < COUNT(known); i++)
		if (!strcmp(option + strlen(prefix), known[i])) {
			options->architecture = strtol(known[i], NULL, 10);
			return true;
		}
	return false;
}

static bool read_option(struct options *options, const char *option)
{
	if (!strncmp(option, "-D", 2) && option[2])
		options->defines[options->define_count++] = option;
	else if (!strcmp(option, "--fmad=true"))
		options->contract = true;
	else if (!strcmp(option, "--fmad=false"))
		options->contract = false;
	else if (strcmp(option, "--std=c++17") != 0)
		return read_architecture(options, option);
	return true;
}

static void trace(nvrtcProgram program, int count, const char *const *words)
{
	char *line;
	size_t bytes;
	FILE *out = must(open_memstream(&line, &bytes));

	for (int i = 0; i < count; i++)
		fprintf(out, " %s", words[i]);
	fclose(out);
	standin_say("compile %s%s", program->name, line);
	free(line);
}

static nvrtcResult compile_with(nvrtcProgram program, int count, const char *const *words,
				struct options *options, FILE *log)
{
	for (int i = 0; i < count; i++)
		if (!words[i] || !read_option(options, words[i])) {
			fprintf(log, "error: unknown option %s\n", words[i] ?: "(null)");
			return NVRTC_ERROR_INVALID_OPTION;
		}
	standin_counts.compilations++;
	if (standin_settings.trace)
		trace(program, count, words);
	if (standin_injects(FAULT_COMPILE))
		fprintf(log, "%s: error: injected fault\n", program->name);
	else
		compile(program, options, log);
	return program->image ? NVRTC_SUCCESS : NVRTC_ERROR_COMPILATION;
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int count, const char *const *words)
{
	if (!program)
		return NVRTC_ERROR_INVALID_PROGRAM;
	if (count < 0 || (count && !words))
		return NVRTC_ERROR_INVALID_INPUT;
	free(program->log);
	free(program->image);
	program->image = NULL;
	program->image_bytes = 0;

	size_t log_bytes;
	FILE *log = must(open_memstream(&program->log, &log_bytes));
	struct options options = { .architecture = 75,
				   .contract = true,
				   .defines = must(calloc(count + 1, sizeof *options.defines)) };
	nvrtcResult result = compile_with(program, count, words, &options, log);

	free(options.defines);
	fclose(log);
	return result;
}

static nvrtcResult check_query(nvrtcProgram program, const void *answer)
{
	return !program ? NVRTC_ERROR_INVALID_PROGRAM
	       : answer ? NVRTC_SUCCESS
			: NVRTC_ERROR_INVALID_INPUT;
}

nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram program, size_t *bytes)
{
	nvrtcResult error = check_query(program, bytes);

	if (!error)
		*bytes = strlen(program->log) + 1;
	return error;
}

nvrtcResult nvrtcGetProgramLog(nvrtcProgram program, char *log)
{
	nvrtcResult error = check_query(program, log);

	if (!error)
		memcpy(log, program->log, strlen(program->log) + 1);
	return error;
}

nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, size_t *bytes)
{
	nvrtcResult error = check_query(program, bytes);

	if (!error)
		*bytes = program->image_bytes;
	return error;
}

nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char *image)
{
	nvrtcResult error = check_query(program, image);

	if (!error && program->image)
		memcpy(image, program->image, program->image_bytes);
	return error;
}
