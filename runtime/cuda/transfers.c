/* Moves boxes over the link in packed pieces. The host's threads fill or empty one pinned buffer
   while the other is on its way, and a kernel spreads each piece over its rows.  */
#include "cuda.h"

#include <string.h>

enum { PIECE_BYTES = 16 << 20, TAPE_PIECE_BYTES = 2 << 20, COPY_THREADS = 256, NO_TIMING = 2 };

/* As in copy.cu.in. */
struct box_copy {
	device_address to, from;
	int64_t units, unit_bytes, rank;
	int64_t extent[RANK + 1], to_stride[RANK + 1], from_stride[RANK + 1];
};

static struct lane {
	void *pinned, *done;
} lanes[2];
static device_address landing;

bool open_transfers(void)
{
	for (int i = 0; i < 2; i++)
		if (!succeeds(cuMemAllocHost(&lanes[i].pinned, PIECE_BYTES), "pin host memory") ||
		    !succeeds(cuEventCreate(&lanes[i].done, NO_TIMING), "make an event"))
			return false;
	return succeeds(cuMemAlloc(&landing, PIECE_BYTES), "allocate device memory");
}

bool copy_box(const struct array *to, const struct array *from, const struct stencil_box *box,
	      int64_t element_bytes)
{
	int64_t rank = to->rank,
		spacings = element_bytes | to->stride[rank - 1] | from->stride[rank - 1];
	int64_t unit = spacings % 8 == 0 ? 8 : spacings % 4 == 0 ? 4 : 1;
	struct box_copy job = { .to = to->memory + to->origin,
				.from = from->memory + from->origin,
				.units = volume_of(box, rank) * element_bytes / unit,
				.unit_bytes = unit,
				.rank = rank + (unit < element_bytes) };

	for (int d = 0; d < rank; d++) {
		job.extent[d] = box->high[d] - box->low[d];
		job.to += box->low[d] * (job.to_stride[d] = to->stride[d]);
		job.from += box->low[d] * (job.from_stride[d] = from->stride[d]);
	}
	job.extent[rank] = element_bytes / unit;
	job.to_stride[rank] = job.from_stride[rank] = unit;

	int64_t blocks =
		min(divide_up(job.units, 8 * (int64_t)COPY_THREADS), 8 * (int64_t)card.processors);
	void *kernel = kernel_in(request_copies(), "copy_", "box");

	return kernel &&
	       launch_kernel(kernel,
			     &(struct launch){ { blocks, 1, 1 }, { COPY_THREADS, 1, 1 }, 0 }, &job);
}

static struct array landed(const struct buffer *buffer, const struct stencil_box *piece)
{
	struct array array = array_for(piece, buffer->rank, buffer->element_bytes);

	array.memory = landing;
	return array;
}

static bool mark(const struct lane *lane)
{
	return succeeds(cuEventRecord(lane->done, card.stream), "record an event");
}

static bool await(const struct lane *lane)
{
	return succeeds(cuEventSynchronize(lane->done), "finish a copy");
}

bool upload(struct mirror *mirror, const struct stencil_box *box)
{
	static int turn;
	const struct buffer *buffer = &mirror->replica.buffer;

	for (struct stencil_box piece = { 0 };
	     next_piece(&piece, box, buffer->rank, PIECE_BYTES / buffer->element_bytes);) {
		const struct lane *lane = &lanes[turn ^= 1];
		struct array packed = landed(buffer, &piece);

		if (!await(lane))
			return false;
		read_host(&mirror->replica, &piece, lane->pinned);
		if (!succeeds(cuMemcpyHtoDAsync(landing, lane->pinned, (size_t)packed.bytes,
						card.stream),
			      "copy to the GPU") ||
		    !mark(lane) ||
		    !copy_box(&mirror->array, &packed, &piece, buffer->element_bytes))
			return false;
		mirror->replica.record->bytes_to_device += packed.bytes;
		note_copy(packed.bytes);
	}
	return true;
}

static bool request(const struct lane *lane, device_address from, int64_t bytes)
{
	return succeeds(cuMemcpyDtoHAsync(lane->pinned, from, (size_t)bytes, card.stream),
			"copy from the GPU") &&
	       mark(lane);
}

bool download(struct mirror *mirror, const struct stencil_box *box)
{
	const struct buffer *buffer = &mirror->replica.buffer;
	struct stencil_box piece = { 0 };

	for (int turn = 0, more = true; more; turn ^= 1) {
		struct stencil_box earlier = piece;

		more = next_piece(&piece, box, buffer->rank, PIECE_BYTES / buffer->element_bytes);
		if (more) {
			struct array packed = landed(buffer, &piece);

			if (!copy_box(&packed, &mirror->array, &piece, buffer->element_bytes) ||
			    !request(&lanes[turn], landing, packed.bytes))
				return false;
			mirror->replica.record->bytes_from_device += packed.bytes;
			note_copy(packed.bytes);
		}
		if (is_empty(&earlier, buffer->rank))
			continue;
		if (!await(&lanes[!turn]))
			return false;
		write_host(&mirror->replica, &earlier, lanes[!turn].pinned);
	}
	return true;
}

bool merge_results(const struct stage *stage, device_address results, int64_t count)
{
	int64_t words = stage->nest->state_words, most = PIECE_BYTES / (8 * words);
	stencil_word *total = lanes[1].pinned, *states = lanes[0].pinned;

	for (int64_t first = 0; first < count; first += most) {
		int64_t here = min(most, count - first);

		if (!request(&lanes[0], results + 8 * words * first, 8 * words * here) ||
		    !await(&lanes[0]))
			return false;
		if (!first)
			memcpy(total, states, 8 * (size_t)words);
		for (int64_t i = !first; i < here; i++)
			stage->nest->merge(total, states + i * words);
	}
	memcpy(stage->args, total, 8 * (size_t)words);
	return true;
}

/* Asks for the places of PIECE, from FIRST on, out of STAGE's whole TAPE. */
static bool request_tape(const struct lane *lane, const struct stencil_tape *piece,
			 const struct stage *stage, device_address tape, int64_t first)
{
	const struct stencil_cuda_nest *kernel = stage->nest->on_device;
	int64_t capacity = round_up(count_places(stage), TRACK_UNIT), before = 0;

	for (const int64_t *bytes = kernel->tracks; *bytes; before += *bytes++)
		if (!succeeds(cuMemcpyDtoHAsync(piece->memory + piece->capacity * before,
						tape + capacity * before + first * *bytes,
						(size_t)(piece->length * *bytes), card.stream),
			      "copy from the GPU"))
			return false;
	stage->region->record->bytes_from_device += piece->length * before;
	return mark(lane);
}

bool play_from_device(const struct stage *stage, device_address tape)
{
	int64_t places = count_places(stage),
		capacity = TAPE_PIECE_BYTES / stage->nest->tape_bytes & -TRACK_UNIT;
	struct stencil_tape pieces[] = { { lanes[0].pinned, capacity, 0 },
					 { lanes[1].pinned, capacity, 0 } };
	stencil_word total[stage->nest->state_words];

	memcpy(total, stage->args, sizeof total);
	for (int64_t first = 0, turn = 0; first < places + capacity; first += capacity, turn ^= 1) {
		pieces[turn].length = min(capacity, places - first);
		if (first < places &&
		    !request_tape(&lanes[turn], &pieces[turn], stage, tape, first))
			return false;
		if (!first)
			continue;
		if (!await(&lanes[!turn]))
			return false;
		play_tape(stage, &pieces[!turn], total);
	}
	memcpy(stage->args, total, sizeof total);
	return true;
}
