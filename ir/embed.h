/* Files as string constants. */
#ifndef STENCIL_EMBED_H
#define STENCIL_EMBED_H

/* Defines `const char NAME[]`. PATH counts from the project's root. */
#define EMBED(name, path)                                                           \
	__asm__(".pushsection .rodata\n.globl " #name "\n.hidden " #name "\n" #name \
		":\n.incbin \"" path "\"\n.byte 0\n.popsection")

#endif
