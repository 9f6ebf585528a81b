/* Fields on the wafer, and their way there and back. A field moves whole, and all that the wafer
   has stored comes home together, so that the journal can start afresh.  */
#include "csl.h"

#include <stdlib.h>

struct block *next_block(const struct block *block)
{
	struct replica *replica = block ? block->replica.next : replicas;

	while (replica && replica->space != &block_space)
		replica = replica->next;
	return (struct block *)replica;
}

int64_t depth_of(const struct stencil_csl_seat *seat, const struct stencil_box *box)
{
	int64_t d = seat->subscript[AXIS_Z];

	return d < 0 ? 1 : max(box->high[d] - box->low[d], 0);
}

static int64_t words_of(const struct block *block)
{
	return wafer.shape.block[AXIS_X] * wafer.shape.block[AXIS_Y] *
	       depth_of(&block->seat, &block->box);
}

static int64_t image_words(const struct block *block)
{
	return wafer.shape.pes[AXIS_X] * wafer.shape.pes[AXIS_Y] * words_of(block);
}

/* Where the column at these distances from the grid's corner begins in an image. */
static int64_t column_in_image(const struct block *block, int64_t x, int64_t y)
{
	const int64_t *size = wafer.shape.block;
	int64_t pe = y / size[AXIS_Y] * wafer.shape.pes[AXIS_X] + x / size[AXIS_X];

	return pe * words_of(block) + (x % size[AXIS_X] * size[AXIS_Y] + y % size[AXIS_Y]) *
					      depth_of(&block->seat, &block->box);
}

/* Copies PART of the block between its image and PACKED, which holds just that part. */
static void rearrange(const struct block *block, const struct stencil_box *part, uint32_t *packed,
		      uint32_t *image, bool to_image)
{
	int64_t first[STENCIL_CSL_AXES], count[STENCIL_CSL_AXES], stride[STENCIL_CSL_AXES] = { 0 };

	for (int axis = 0; axis < STENCIL_CSL_AXES; axis++) {
		int64_t d = block->seat.subscript[axis];
		int64_t origin = axis < AXIS_Z ? wafer.hull.low[axis]
				 : d < 0       ? 0
					       : block->box.low[d];
		bool repeats = axis < AXIS_Z && block->seat.repeats >> axis & 1;

		first[axis] = d >= 0 ? part->low[d] - origin : repeats ? 0 : -origin;
		count[axis] = d >= 0	? part->high[d] - part->low[d]
			      : repeats ? wafer.shape.pes[axis] * wafer.shape.block[axis]
					: 1;
		stride[axis] = d >= 0;
		while (d >= 0 && ++d < block->replica.buffer.rank)
			stride[axis] *= part->high[d] - part->low[d];
	}
	for (int64_t x = 0; x < count[AXIS_X]; x++)
		for (int64_t y = 0; y < count[AXIS_Y]; y++) {
			uint32_t *cell =
				image + first[AXIS_Z] +
				column_in_image(block, first[AXIS_X] + x, first[AXIS_Y] + y);
			uint32_t *element = packed + x * stride[AXIS_X] + y * stride[AXIS_Y];

			for (int64_t z = 0; z < count[AXIS_Z]; z++)
				if (to_image)
					cell[z] = element[z * stride[AXIS_Z]];
				else
					element[z * stride[AXIS_Z]] = cell[z];
		}
}

/* The caller frees it. */
static uint32_t *image_of_host(struct block *block)
{
	uint32_t *packed =
		allocate(volume_of(&block->box, block->replica.buffer.rank), sizeof *packed);
	uint32_t *image = allocate(image_words(block), sizeof *image);

	read_host(&block->replica, &block->box, (char *)packed);
	rearrange(block, &block->box, packed, image, true);
	free(packed);
	return image;
}

bool upload_block(struct block *block)
{
	uint32_t *image = image_of_host(block);

	block->is_valid = put_cells(block->start, words_of(block), image);
	block->replica.record->bytes_to_device += image_words(block) * (int64_t)sizeof *image;
	free(image);
	return block->is_valid;
}

static bool download(struct block *block)
{
	const int64_t *pes = wafer.shape.pes;

	/* The CPU has run the stages too. */
	if (sdk.dump_folder) {
		block->image = image_of_host(block);
		expect_cells(pes[AXIS_X], pes[AXIS_Y], block->start, words_of(block), block->image);
	} else {
		block->image = allocate(image_words(block), sizeof *block->image);
	}
	block->replica.record->bytes_from_device +=
		image_words(block) * (int64_t)sizeof *block->image;
	return get_cells(pes[AXIS_X], pes[AXIS_Y], block->start, words_of(block), block->image);
}

static void write_back(struct block *block)
{
	each_box (part, block->dirty) {
		uint32_t *packed = allocate(volume_of(part, block->dirty.rank), sizeof *packed);

		rearrange(block, part, packed, block->image, false);
		write_host(&block->replica, part, (const char *)packed);
		free(packed);
	}
}

static void make_clean(struct block *block)
{
	free_boxes(&block->dirty);
	free(block->image);
	block->image = NULL;
}

void abandon_wafer(void)
{
	char *cause = new_text("%s", wafer.error);

	replay_journal(NULL);
	each_block (block) {
		make_clean(block);
		block->is_valid = false;
	}
	unload_program();
	wafer.is_broken = true;
	fail_wafer("%s", cause);
	free(cause);
}

bool bring_home(void)
{
	each_block (block)
		if (block->dirty.count && !download(block)) {
			abandon_wafer();
			return false;
		}
	each_block (block) {
		write_back(block);
		make_clean(block);
	}
	clear_journal();
	return true;
}

static void bring_home_for(const struct replica *replica)
{
	if (!bring_home())
		report_failure(replica->record);
}

static void fetch(struct replica *replica, const struct stencil_box *box)
{
	bool is_stale = false;

	each_box (part, ((struct block *)replica)->dirty)
		is_stale |= boxes_meet(part, box, replica->buffer.rank);
	if (is_stale)
		bring_home_for(replica);
}

static void forget(struct replica *replica, const struct stencil_box *box)
{
	struct block *block = (struct block *)replica;

	if (is_empty(box, replica->buffer.rank))
		return;
	bring_home_for(replica);
	block->is_valid &= !boxes_meet(&block->box, box, replica->buffer.rank);
}

static void release(struct replica *replica)
{
	make_clean((struct block *)replica);
	bring_home_for(replica);
}

const struct memory_space block_space = { sizeof(struct block),	 false, fetch, forget, release,
					  .holds_reaches = false };
