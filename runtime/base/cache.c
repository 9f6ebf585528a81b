/* An entry holds its whole key and a checksum, and appears by a rename. */
#include "cache.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct header {
	uint64_t key_bytes, image_bytes, checksum;
};

/* FNV-1a */
static uint64_t hash_of(const char *bytes, size_t count)
{
	uint64_t hash = 0xcbf29ce484222325;

	while (count--)
		hash = (hash ^ (unsigned char)*bytes++) * 0x100000001b3;
	return hash;
}

static char *folder_under(const char *variable, const char *rest)
{
	const char *root = secure_getenv(variable);

	return root && *root ? new_text("%s%s/", root, rest) : NULL;
}

/* Where the entry for KEY belongs, in a folder that exists; or null. The caller frees it. */
static char *cache_path(const char *key)
{
	char *folder = folder_under("STENCIL_CACHE", ""), *path = NULL;

	folder = folder ? folder : folder_under("XDG_CACHE_HOME", "/gcc-stencil");
	folder = folder ? folder : folder_under("HOME", "/.cache/gcc-stencil");
	for (char *slash = folder; slash && (slash = strchr(slash + 1, '/'));) {
		*slash = 0;
		mkdir(folder, 0700);
		*slash = '/';
	}
	if (folder && !access(folder, X_OK))
		path = new_text("%s%016" PRIx64 ".kernel", folder, hash_of(key, strlen(key)));
	free(folder);
	return path;
}

static char *read_entry(FILE *file, const char *key)
{
	struct header header;
	struct stat status;
	size_t length = strlen(key);

	if (fstat(fileno(file), &status) || fread(&header, sizeof header, 1, file) != 1 ||
	    header.key_bytes != length || header.image_bytes > (uint64_t)status.st_size)
		return NULL;

	char *entry = allocate(1, header.image_bytes + length);

	if (fread(entry, header.image_bytes + length, 1, file) == 1 &&
	    !memcmp(entry + header.image_bytes, key, length) &&
	    hash_of(entry, header.image_bytes) == header.checksum)
		return entry;
	free(entry);
	return NULL;
}

char *read_cache(const char *key)
{
	char *path = cache_path(key);
	FILE *file = path ? fopen(path, "rbe") : NULL;
	char *image = file ? read_entry(file, key) : NULL;

	if (file)
		fclose(file);
	free(path);
	return image;
}

void write_cache(const char *key, const char *image, size_t bytes)
{
	char *path = cache_path(key);

	if (!path)
		return;

	char *draft = new_text("%s.XXXXXX", path);
	struct header header = { strlen(key), bytes, hash_of(image, bytes) };
	int descriptor = mkstemp(draft);
	FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "wb");

	if (file) {
		bool whole = fwrite(&header, sizeof header, 1, file) &&
			     fwrite(image, bytes, 1, file) && fputs(key, file) >= 0;

		if (fclose(file) || !whole || rename(draft, path))
			unlink(draft);
	}
	free(draft);
	free(path);
}
