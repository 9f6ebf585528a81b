#include "source.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

line_list read_lines(struct arena *arena, const char *path)
{
	static const char byte_order_mark[] = "\xef\xbb\xbf";
	line_list lines = { 0 };
	struct stat status;
	FILE *in = !stat(path, &status) && S_ISREG(status.st_mode) ? fopen(path, "rb") : NULL;

	if (!in)
		return lines;

	char *text = arena_alloc(arena, (size_t)status.st_size + 1);
	char *end = text + fread(text, 1, (size_t)status.st_size, in);

	fclose(in);
	if (!strncmp(text, byte_order_mark, strlen(byte_order_mark)))
		text += strlen(byte_order_mark);
	for (; text < end; text++) {
		push(arena, lines, text);
		/* To the compiler, a null character is white space. */
		for (; text < end && *text != '\n' && *text != '\r'; text++)
			*text = *text ? *text : ' ';
		if (text[0] == '\r' && text[1] == '\n')
			*text++ = 0;
		*text = 0;
	}
	return lines;
}
