/* The files that pass between the runtime and the SDK. */
#include "csl.h"

#include <dirent.h>
#include <errno.h>
#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { OPEN_FOLDERS = 16 };

/* In an archive each of these precedes a path and its contents. One with no path ends it. */
struct entry {
	size_t path_bytes, bytes;
	mode_t mode;
};

bool write_file(const char *folder, const char *name, const void *bytes, size_t count)
{
	char *path = new_text("%s/%s", folder, name);
	FILE *file = fopen(path, "wbe");
	bool whole = file && fwrite(bytes, 1, count, file) == count;

	if ((file && fclose(file)) || !whole)
		whole = fail_wafer("'%s' cannot be written: %s", path, strerror(errno));
	free(path);
	return whole;
}

bool read_file(const char *folder, const char *name, void *bytes, size_t count)
{
	char *path = new_text("%s/%s", folder, name);
	FILE *file = fopen(path, "rbe");
	bool whole = file && fread(bytes, 1, count, file) == count && fgetc(file) == EOF;

	if (file)
		fclose(file);
	if (!whole)
		fail_wafer("'%s' is not a file of %zu bytes", path, count);
	free(path);
	return whole;
}

bool write_sources(const char *folder, const struct stencil_csl_region *program)
{
	for (int i = 0; i < STENCIL_CSL_FILES; i++)
		if (!write_file(folder, program->names[i], program->texts[i],
				strlen(program->texts[i])))
			return false;
	return true;
}

static bool add_to_archive(FILE *out, const char *folder, const char *name);

static bool add_children(FILE *out, const char *folder, const char *name, const char *path)
{
	DIR *children = opendir(path);
	bool whole = children;

	for (const struct dirent *child; whole && (child = readdir(children));) {
		char *inner = new_text("%s/%s", name, child->d_name);

		if (strcmp(child->d_name, ".") != 0 && strcmp(child->d_name, "..") != 0)
			whole = add_to_archive(out, folder, inner);
		free(inner);
	}
	if (children)
		closedir(children);
	return whole;
}

static bool add_to_archive(FILE *out, const char *folder, const char *name)
{
	char *path = new_text("%s/%s", folder, name);
	struct stat status;
	struct entry entry;
	bool whole = !lstat(path, &status) && (S_ISDIR(status.st_mode) || S_ISREG(status.st_mode));

	memset(&entry, 0, sizeof entry);
	if (whole) {
		entry.path_bytes = strlen(name) + 1;
		entry.bytes = S_ISREG(status.st_mode) ? (size_t)status.st_size : 0;
		entry.mode = status.st_mode;
		whole = fwrite(&entry, sizeof entry, 1, out) &&
			fwrite(name, entry.path_bytes, 1, out);
	}
	if (whole && S_ISDIR(entry.mode)) {
		whole = add_children(out, folder, name, path);
	} else if (whole) {
		char *bytes = allocate(1, entry.bytes);

		whole = read_file(folder, name, bytes, entry.bytes) &&
			fwrite(bytes, 1, entry.bytes, out) == entry.bytes;
		free(bytes);
	}
	free(path);
	return whole;
}

char *archive_folder(const char *folder, const char *name, size_t *bytes)
{
	static const struct entry end;
	char *archive = NULL;
	FILE *out = open_memstream(&archive, bytes);
	bool whole = out && add_to_archive(out, folder, name) && fwrite(&end, sizeof end, 1, out);

	if ((out && fclose(out)) || !whole) {
		free(archive);
		return NULL;
	}
	return archive;
}

bool extract_archive(const char *folder, const char *archive)
{
	struct entry entry;
	bool whole = true;

	while (memcpy(&entry, archive, sizeof entry), whole && entry.path_bytes) {
		const char *name = archive + sizeof entry;
		char *path = new_text("%s/%s", folder, name);

		if (!S_ISDIR(entry.mode))
			whole = write_file(folder, name, name + entry.path_bytes, entry.bytes);
		else if (mkdir(path, 0700))
			whole = fail_wafer("'%s' cannot be made: %s", path, strerror(errno));
		archive = name + entry.path_bytes + entry.bytes;
		free(path);
	}
	return whole;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
	(void)status, (void)kind, (void)place;
	remove(path);
	return 0;
}

void remove_folder(const char *folder)
{
	nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}
