/* NVRTC's entry points and options. */
#include "compiler.h"

#include <locale.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

static const int architectures[] = { 75, 80, 86, 87, 88, 89, 90, 100, 103, 110, 120, 121 };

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

nvrtcResult nvrtcGetNumSupportedArchs(int *count)
{
	*count = COUNT(architectures);
	return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetSupportedArchs(int *list)
{
	memcpy(list, architectures, sizeof architectures);
	return NVRTC_SUCCESS;
}

static bool read_architecture(struct options *options, const char *option)
{
	for (size_t i = 0; i < 2 * COUNT(architectures); i++) {
		char known[40];

		options->is_ptx = i % 2;
		options->architecture = architectures[i / 2];
		snprintf(known, sizeof known, "--gpu-architecture=%s_%d",
			 options->is_ptx ? "compute" : "sm", options->architecture);
		if (!strcmp(option, known))
			return true;
	}
	return false;
}

/* As real releases do: any in its first compilation, and 12.0 in each. */
static void disturb_process(void)
{
	static atomic_bool has_started;

	if (!atomic_exchange(&has_started, true)) {
		struct sigaction action;

		sigaction(SIGINT, NULL, &action);
		action.sa_flags |= SA_RESTART;
		sigaction(SIGINT, &action, NULL);
	}
	if (strcmp(setlocale(LC_NUMERIC, NULL), "C") != 0)
		setlocale(LC_NUMERIC, "C");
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
	disturb_process();
	program->is_ptx = options->is_ptx;
	/* It has no image, and does not count. */
	if (!*program->text)
		return NVRTC_SUCCESS;
	standin_counts.compilations++;
	while (standin_settings.has_late_streams && strstr(program->text, "run_stream") &&
	       !standin_counts.launches)
		usleep(1000);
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

static nvrtcResult get_size(nvrtcProgram program, size_t *bytes, bool of_ptx)
{
	nvrtcResult error = check_query(program, bytes);

	if (!error)
		*bytes = program->is_ptx == of_ptx ? program->image_bytes : 0;
	return error;
}

static nvrtcResult get_image(nvrtcProgram program, char *image, bool of_ptx)
{
	nvrtcResult error = check_query(program, image);

	if (!error && program->image && program->is_ptx == of_ptx)
		memcpy(image, program->image, program->image_bytes);
	return error;
}

nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, size_t *bytes)
{
	return get_size(program, bytes, false);
}

nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char *image)
{
	return get_image(program, image, false);
}

nvrtcResult nvrtcGetPTXSize(nvrtcProgram program, size_t *bytes)
{
	return get_size(program, bytes, true);
}

nvrtcResult nvrtcGetPTX(nvrtcProgram program, char *image)
{
	return get_image(program, image, true);
}
