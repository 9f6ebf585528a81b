#!/bin/sh
# usage: CC=aarch64-linux-gnu-gcc-12 BUILD=DIR aarch64.sh FILE.c...
# Under qemu-user, each program must print with NEON kernels what its plain build prints.
set -eu

suite=$(cd "$(dirname "$0")" && pwd)
BUILD=$(cd "$BUILD" && pwd)
out=$(mktemp -d)
trap 'rm -rf "$out"' EXIT
QEMU_LD_PREFIX=/usr/$($CC -dumpmachine)
export QEMU_LD_PREFIX OMP_NUM_THREADS=2

check() {
	macro=$(grep -o -e '-D[A-Z]*=[a-z]*' "$1" | head -n 1)
	set -- -O2 -w -ffp-contract=off -fopenmp -I"$suite/include" ${macro:+"$macro"} "$1"
	$CC "$@" -o "$out/plain" -lm &&
		$CC "$@" -fplugin="$BUILD/stencil.so" -o "$out/plugin" \
			-L"$BUILD" -Wl,-rpath,"$BUILD" -lstencil -lm &&
		grep -q '\.neon\.' "$out/plugin" &&
		qemu-aarch64 "$out/plain" >"$out/expected" 2>/dev/null &&
		STENCIL_ISA=neon STENCIL_REPORT=1 qemu-aarch64 "$out/plugin" >"$out/actual" 2>"$out/report" &&
		grep -q ' runs=[1-9]' "$out/report" &&
		cmp "$out/expected" "$out/actual"
}

failed=0
for source; do
	check "$source" || { echo "FAIL: $source" && failed=$((failed + 1)); }
done
echo "$(($# - failed)) passed, $failed failed"
[ "$failed" = 0 ]
