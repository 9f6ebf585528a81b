#!/bin/sh
# usage: [CC=gcc] [CXX=g++] [BUILD=build] [JOBS=N] [TESTS='NAME...'] run.sh
# Runs the DejaGnu drivers side by side, and adds up their results.
# A NAME is a driver or its folder (legality), a test (wide_halo.c, 'wide*.c'), or DRIVER=TEST.
set -eu

suite=$(cd "$(dirname "$0")" && pwd)
BUILD=$(cd "${BUILD:-build}" && pwd)
CC=${CC:-gcc}
CXX=${CXX:-g++}
export BUILD CC CXX
results=$BUILD/testsuite

# Prints "FOLDER/DRIVER.exp TEST" for each driver that NAME selects; TEST may be empty.
select_drivers() {
	case $1 in
	*=*) wanted=${1%%=*} test=${1#*=} ;;
	*.c | *.cpp) wanted='' test=$1 ;;
	*) wanted=$1 test='' ;;
	esac
	for path in "$suite"/stencil.*/*.exp; do
		driver=${path#"$suite"/}
		case $wanted in
		'') [ -z "$test" ] || grep -q 'dg-runtest\|runtest_file_p\|scenario' "$path" || continue ;;
		*) case /$driver in
			/stencil."$wanted"/* | /"$wanted"/* | */"${wanted%.exp}".exp) ;;
			*) continue ;;
			esac ;;
		esac
		echo "$driver $test"
	done
}

run_driver() {
	outdir=$(mktemp -d "$results/$(basename "$1" .exp).XXX")
	cd "$outdir"
	status=0
	DEJAGNU=/dev/null runtest --tool stencil --srcdir "$suite" --directory "${1%/*}" \
		"${1#*/}${2:+=$2}" >console 2>&1 </dev/null || status=$?
	# A driver that dies must not pass for one that found nothing wrong.
	if ! grep -qs '=== stencil Summary' stencil.sum ||
		{ [ $status != 0 ] && ! grep -qE "$failure" stencil.sum; }; then
		echo "ERROR: $1 ended with status $status; see $outdir/console" >>stencil.sum
	fi
	grep -E "$failure|^UNSUPPORTED:" stencil.sum || true
	! grep -qE "$failure" stencil.sum || echo "  details: $outdir/stencil.log"
	[ "$(count "$success|$failure" stencil.sum)" = 0 ] ||
		echo "$1: passed $(count "$success" stencil.sum), failed $(count "$failure" stencil.sum)"
}

count() {
	pattern=$1
	shift
	cat "$@" | grep -acE "$pattern" || true
}

success='^PASS:'
failure='^(FAIL|XPASS|KPASS|ERROR|UNRESOLVED):'

if [ "${1:-}" = --driver ]; then
	run_driver "${2%% *}" "${2#* }"
	exit
fi

rm -rf "$results"
mkdir -p "$results"
: >"$results/stencil.sum"
echo "${TESTS:-}" | tr -s ' ' '\n' | while read -r name; do
	drivers=$(select_drivers "$name")
	if [ -n "$drivers" ]; then
		echo "$drivers"
	else
		echo "ERROR: no driver is called $name" | tee -a "$results/stencil.sum" >&2
	fi
done | xargs -r -d '\n' -n 1 -P "${JOBS:-$(nproc)}" "$0" --driver ||
	echo "ERROR: a driver could not be run" | tee -a "$results/stencil.sum"

find "$results" -mindepth 2 -maxdepth 2 -name stencil.sum -exec cat {} + >>"$results/stencil.sum"
grep -aqE "$success|$failure" "$results/stencil.sum" ||
	echo "ERROR: no test ran" | tee -a "$results/stencil.sum"

failed=$(count "$failure" "$results/stencil.sum")
echo "$(count "$success" "$results/stencil.sum") passed, $failed failed" | tee "$results/totals"
[ "$failed" = 0 ]
