/* The envelope that lets the driver tell its own images from foreign and damaged ones. */
#include "common.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define MAGIC "standin-cubin-1"

enum { LARGEST_OBJECT = 1 << 28 };

struct image_header standin_image_header(int architecture, const void *object, size_t bytes)
{
	struct image_header header = { MAGIC, architecture, bytes, architecture };

	for (size_t i = 0; i < bytes; i++)
		header.checksum = (header.checksum ^ ((const uint8_t *)object)[i]) * 1099511628211U;
	return header;
}

static bool is_intact(int file, const struct image_header *header)
{
	void *object = mmap(NULL, header->bytes, PROT_READ, MAP_PRIVATE, file, 0);

	if (object == MAP_FAILED)
		return false;

	struct image_header expected =
		standin_image_header(header->architecture, object, header->bytes);

	munmap(object, header->bytes);
	return !memcmp(header, &expected, sizeof expected);
}

int unpack_image(const void *image, struct image_header *header)
{
	if (strncmp(image, MAGIC, sizeof MAGIC) != 0)
		return -1;
	memcpy(header, image, sizeof *header);
	if (header->bytes > LARGEST_OBJECT)
		return -1;

	/* An image comes without its size. Past the end of a truncated one, write fails where a
	   load would crash. */
	int file = memfd_create("standin-cubin", MFD_CLOEXEC);
	const char *object = (const char *)image + sizeof *header;

	if (file < 0)
		return -1;
	if (write(file, object, header->bytes) == (ssize_t)header->bytes && is_intact(file, header))
		return file;
	close(file);
	return -1;
}
