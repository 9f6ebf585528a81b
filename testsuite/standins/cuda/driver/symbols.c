/* Finds a module's static shared arrays. They are all that it has in .bss, which comes last. */
#include "driver.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>

static void add_shared_array(CUmodule module, const ElfW(Sym) * symbol, const char *names)
{
	module->shared = must(
		reallocarray(module->shared, module->shared_count + 1, sizeof *module->shared));
	module->shared[module->shared_count++] = (struct shared_array){
		{ module->constants.start + symbol->st_value, symbol->st_size },
		must(strdup(names + symbol->st_name)),
	};
}

static void read_table(CUmodule module, const char *file, const ElfW(Shdr) * sections, size_t table,
		       size_t section_count)
{
	const ElfW(Sym) *symbols = (const void *)(file + sections[table].sh_offset);
	const char *names = file + sections[sections[table].sh_link].sh_offset;

	for (size_t i = 0; i < sections[table].sh_size / sizeof *symbols; i++)
		if (symbols[i].st_size && symbols[i].st_shndx < section_count &&
		    sections[symbols[i].st_shndx].sh_type == SHT_NOBITS)
			add_shared_array(module, &symbols[i], names);
}

void read_symbols(CUmodule module, size_t file_bytes)
{
	char *file = mmap(NULL, file_bytes, PROT_READ, MAP_PRIVATE, module->file, 0);
	struct link_map *map;

	if (file == MAP_FAILED || dlinfo(module->library, RTLD_DI_LINKMAP, &map))
		abort();

	const ElfW(Ehdr) *header = (const void *)file;
	const ElfW(Shdr) *sections = (const void *)(file + header->e_shoff);

	module->constants.start = as_pointer(map->l_addr);
	for (size_t i = 0; i < header->e_shnum; i++)
		if (sections[i].sh_type == SHT_SYMTAB)
			read_table(module, file, sections, i, header->e_shnum);
		else if (sections[i].sh_type == SHT_PROGBITS && sections[i].sh_flags & SHF_ALLOC)
			module->constants.bytes = sections[i].sh_addr + sections[i].sh_size;
	munmap(file, file_bytes);
}

/* Counts the arrays of the kernel's own body, whose mangled names start with its name. */
unsigned static_shared_bytes(CUmodule module, const char *kernel)
{
	char *prefix;
	int length = asprintf(&prefix, "_ZZ%zu%sE", strlen(kernel), kernel);
	unsigned bytes = 0;

	if (length < 0)
		abort();
	for (size_t i = 0; i < module->shared_count; i++)
		if (!strncmp(module->shared[i].symbol, prefix, length))
			bytes += module->shared[i].span.bytes;
	free(prefix);
	return bytes;
}
