#!/bin/sh
# usage: check-layers.sh BUILD/runtime/FOLDER/FILE.o...
# Prints the runtime's folders, each before those that it uses, by a symbol or by a header.
# It fails if they form a cycle.
set -eu

{
	nm --print-file-name --extern-only "$@" | awk '
		{ count = split($1, path, "/"); folder = path[count - 1] }
		$(NF - 1) == "U" { uses[folder, $NF] = 1; next }
		{ home[$NF] = folder }
		END { for (use in uses) { split(use, pair, SUBSEP); if (pair[2] in home) print pair[1], home[pair[2]] } }'
	grep -r '^#include "[a-z]*/' runtime | sed -E 's,^runtime/([a-z]+)/[^"]*"([a-z]+)/.*,\1 \2,'
} | sort -u | tsort
