/* Source text and names, spelled so that no reader takes them for markup. */
#include "format.h"

#include <iconv.h>
#include <string.h>

enum { LONGEST_ESCAPE = 12, FIRST_CONTROL_PICTURE = 0x2400 };

/* A byte that is no character of CHARSET stands for the one with its number, as in Latin-1. */
static const char *escape(struct arena *arena, const char *text, const char *charset,
			  int (*spell)(char *out, unsigned character))
{
	size_t left = strlen(text), room = left * sizeof(wchar_t);
	wchar_t *characters = arena_alloc(arena, room + sizeof(wchar_t));
	char *in = (char *)text, *out = (char *)characters;
	char *escaped = arena_alloc(arena, left * LONGEST_ESCAPE + 1);
	iconv_t decoder = iconv_open("WCHAR_T", charset);

	while (iconv(decoder, &in, &left, &out, &room) == (size_t)-1 && left && room) {
		*(wchar_t *)out = (unsigned char)*in++;
		out += sizeof(wchar_t);
		room -= sizeof(wchar_t);
		left--;
	}
	iconv_close(decoder);
	for (out = escaped; *characters; characters++)
		out += spell(out, *characters > 0x10ffff ? 0xfffd : (unsigned)*characters);
	return escaped;
}

static bool is_plain(unsigned character, const char *special)
{
	return character >= ' ' && character <= '~' && !strchr(special, (int)character);
}

static int spell_json(char *out, unsigned character)
{
	if (character > 0xffff)
		return sprintf(out, "\\u%04x\\u%04x", 0xd7c0 + (character >> 10),
			       0xdc00 + (character & 0x3ff));
	return sprintf(out, is_plain(character, "\"\\") ? "%c" : "\\u%04x", character);
}

static int spell_html(char *out, unsigned character)
{
	const char *entity = character == '<'	? "lt"
			     : character == '>' ? "gt"
			     : character == '&' ? "amp"
			     : character == '"' ? "quot"
						: NULL;

	if (entity)
		return sprintf(out, "&%s;", entity);
	if (character < ' ' && character != '\t')
		character += FIRST_CONTROL_PICTURE;
	return sprintf(out, character <= '~' ? "%c" : "&#%u;", character);
}

const char *escape_for_json(struct arena *arena, const char *text)
{
	return escape(arena, text, "UTF-8", spell_json);
}

const char *escape_for_html(struct arena *arena, const char *text, const char *charset)
{
	return escape(arena, text, charset, spell_html);
}
