#!/bin/sh
# usage: demo.sh [BUILD_DIR [EXAMPLE [SIZE...]]]
# Builds one example with and without the plugin, and compares results and times.
set -eu

build=$(cd "${1:-build}" && pwd)
[ $# -ge 2 ] || set -- "$build" jacobi2d 5000 40
name=$2
shift 2
source=$(dirname "$0")/$name.c
work=$build/demo
cc="${CC:-gcc} -O3 -march=native -fopenmp -ffp-contract=off"

give_up() {
	echo "demo: $1" >&2
	exit 1
}

# Leaves the program's output in PROGRAM.out and PROGRAM.err.
run() {
	STENCIL_REPORT=1 "$@" >"$1.out" 2>"$1.err" || { cat "$1.err" >&2; give_up "$1 failed"; }
}

mkdir -p "$work"
# shellcheck disable=SC2086 # $cc is a list of words
{
	$cc "$source" -lm -o "$work/plain"
	$cc -fplugin="$build/stencil.so" "$source" -L"$build" -Wl,-rpath,"$build" -lstencil \
		-lm -o "$work/stencil"
}
echo "Running $source $*, under $cc."
run "$work/plain" "$@"
run "$work/stencil" "$@"

[ "$(cat "$work/plain.out")" = "$(cat "$work/stencil.out")" ] || give_up "the results differ"
awk '/^stencil: .* runs=[1-9]/ { ran = 1 } END { exit !ran }' "$work/stencil.err" ||
	give_up "no generated code ran"

grep '^stencil: ' "$work/stencil.err"
echo "The results are equal."
LC_ALL=C awk '$1 == "seconds" { time[++count] = $2 }
END {
	printf "Without the plugin %.3f s, with it %.3f s", time[1], time[2]
	if (time[2] > 0)
		printf ": a speed-up of %.2fx", time[1] / time[2]
	print "."
}' "$work/plain.err" "$work/stencil.err"
