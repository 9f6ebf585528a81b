/* Takes the place of the queue. Each nest runs in a process that was forked before the arrays
   existed, and that gets the kernel's id, its arguments and its fields through a pipe.  */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "stencil_runtime.h"

/* The plain build has no runtime. */
#pragma weak stencil_find_kernel

enum { MAX_WORDS = 128, MAX_FIELDS = 4 };

struct request {
	int64_t region, nest, field_count;
	struct stencil_tile tile;
	stencil_word args[MAX_WORDS];
	/* Each field reaches BYTES past its base. */
	struct {
		int64_t base_word, bytes;
	} fields[MAX_FIELDS];
};

static struct stencil_region *current;
static FILE *in, *out;

static void move_fields(const struct request *request, int sending)
{
	for (int i = 0; i < request->field_count; i++) {
		void *base = (void *)request->args[request->fields[i].base_word];
		size_t bytes = request->fields[i].bytes;

		if ((sending ? fwrite(base, 1, bytes, out) : fread(base, 1, bytes, in)) != bytes)
			abort();
	}
	fflush(out);
}

static void serve(void)
{
	for (struct request request; fread(&request, sizeof request, 1, in);) {
		stencil_word *args = request.args;

		if (stencil_find_kernel(request.region + 1, 0) ||
		    stencil_find_kernel(request.region, -1) ||
		    stencil_find_kernel(request.region, 99))
			abort();
		for (int i = 0; i < request.field_count; i++)
			args[request.fields[i].base_word] =
				(stencil_word)malloc(request.fields[i].bytes);
		move_fields(&request, 0);
		stencil_find_kernel(request.region, request.nest)(args, &request.tile, NULL, NULL);
		fprintf(stderr, "served nest %d\n", (int)request.nest);
		move_fields(&request, 1);
	}
	_exit(0);
}

/* Call it once the regions have registered. */
void start_server(void)
{
	int down[2], up[2];

	if (pipe(down) || pipe(up))
		abort();

	int is_server = !fork();

	in = fdopen(is_server ? down[0] : up[0], "r");
	out = fdopen(is_server ? up[1] : down[1], "w");
	close(is_server ? down[1] : up[1]);
	if (is_server)
		serve();
}

struct stencil_frame *stencil_enter(struct stencil_region *region)
{
	current = region;
	return NULL;
}

int64_t stencil_submit(struct stencil_frame *frame, int64_t number, stencil_word *args)
{
	const struct stencil_nest *nest = &current->nests[number];
	struct stencil_binding *binding =
		calloc(1, sizeof *binding + MAX_FIELDS * sizeof *binding->views);
	struct request request = { current->id, number, nest->field_count };

	if (nest->word_count > MAX_WORDS || nest->field_count > MAX_FIELDS)
		abort();
	nest->bind(frame, args, binding);
	request.tile.box = binding->box;
	memcpy(request.args, args, nest->word_count * sizeof *args);
	for (int i = 0; i < nest->field_count; i++) {
		const struct stencil_view *view = &binding->views[i];

		request.fields[i].base_word = nest->fields[i].base_word;
		request.fields[i].bytes = nest->fields[i].element_bytes;
		for (int d = 0; d < nest->fields[i].rank; d++)
			request.fields[i].bytes += (view->box.high[d] - 1) * view->stride[d];
	}
	free(binding);
	fwrite(&request, sizeof request, 1, out);
	move_fields(&request, 1);
	move_fields(&request, 0);
	return STENCIL_TAKEN;
}
