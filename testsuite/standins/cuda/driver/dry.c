/* The real NVRTC's images, in a run that executes nothing. */
#include "driver.h"

#include <elf.h>
#include <string.h>

/* Of the entries in a cubin's .nv.info: the form that has a length, and two attributes. */
enum { HAS_LENGTH = 4, FRAME_BYTES = 0x11, REGISTER_COUNT = 0x2f };

/* The most of any kernel in the module. */
static void read_attributes(CUmodule module, const unsigned char *at, const unsigned char *end)
{
	while (at < end) {
		uint16_t length = 0;
		int value;

		if (*at == HAS_LENGTH)
			memcpy(&length, at + 2, sizeof length);
		if (length == 2 * sizeof value &&
		    (at[1] == FRAME_BYTES || at[1] == REGISTER_COUNT)) {
			int *most =
				at[1] == FRAME_BYTES ? &module->local_bytes : &module->registers;

			memcpy(&value, at + 8, sizeof value);
			*most = value > *most ? value : *most;
		}
		at += 4 + length;
	}
}

/* Returns its size. */
static size_t read_cubin(CUmodule module, const unsigned char *image)
{
	const Elf64_Ehdr *header = (const Elf64_Ehdr *)image;
	const Elf64_Shdr *sections = (const Elf64_Shdr *)(image + header->e_shoff);
	const char *names = (const char *)image + sections[header->e_shstrndx].sh_offset;
	size_t end = header->e_shoff + header->e_shnum * sizeof *sections;
	size_t other_end = header->e_phoff + header->e_phnum * sizeof(Elf64_Phdr);

	for (const Elf64_Shdr *section = sections; section < sections + header->e_shnum; section++)
		if (!strcmp(names + section->sh_name, ".nv.info"))
			read_attributes(module, image + section->sh_offset,
					image + section->sh_offset + section->sh_size);
	return end > other_end ? end : other_end;
}

bool read_real_image(CUmodule module, const void *image)
{
	bool is_cubin = !strncmp(image, ELFMAG, SELFMAG);
	char *path;

	if (!is_cubin && !strstr(image, "\n.target sm_"))
		return false;
	if (asprintf(&path, "%s/%zu.%s", standin_settings.dry_folder, module->number,
		     is_cubin ? "cubin" : "ptx") < 0)
		must(NULL);

	FILE *file = must(fopen(path, "we"));

	fwrite(image, 1, is_cubin ? read_cubin(module, image) : strlen(image), file);
	fclose(file);
	if (standin_settings.trace)
		standin_say("load %s registers=%d local_bytes=%d", path, module->registers,
			    module->local_bytes);
	free(path);
	return true;
}
