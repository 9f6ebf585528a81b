#!/bin/sh
# usage: CC=gcc CXX=g++ install-deps.sh build|lint|peers
# Installs the Debian packages that are missing, and touches nothing if none is.
set -eu

as_root() {
	if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

have_command() {
	command -v "$1" >/dev/null
}

have_package() {
	dpkg-query -W -f '${Status}\n' "$1" 2>/dev/null | grep -q ' installed$'
}

updated=false
install_missing() {
	missing=
	for package; do
		have_package "$package" || missing="$missing $package"
	done
	[ -n "$missing" ] || return 0
	$updated || as_root apt-get update
	updated=true
	# shellcheck disable=SC2086 # a list of words
	as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing
}

if ! have_command apt-get; then
	echo "No apt-get here, so nothing was installed. The build needs gcc, g++, GCC's plugin" \
		"headers, ISL and GMP; MPI is optional; the tests need DejaGnu, Python 3 and NumPy;" \
		"the linters need clang-format, clang-tidy and LLVM's omp.h." >&2
	exit 0
fi

case $1 in
build)
	# The compiler comes first, because its version names the plugin headers.
	for compiler in "${CC%% *}" "${CXX%% *}"; do
		have_command "$compiler" || install_missing "$compiler"
	done
	have_command python3 || install_missing python3
	major=$($CC -dumpversion | cut -d. -f1)
	install_missing "gcc-$major-plugin-dev" libisl-dev libgmp-dev dejagnu python3-numpy \
		libopenmpi-dev openmpi-bin pkgconf cmake dpkg-dev patch ccache gdb
	;;
lint)
	# Clang cannot parse GCC's omp.h.
	install_missing git clang-format clang-tidy libomp-dev python3-venv
	;;
peers)
	# The newest clang on offer; Debian's includes Polly. A newer OpenMP library would evict lint's.
	install_missing libomp-dev python3-venv
	$updated || as_root apt-get update
	updated=true
	install_missing "$(apt-cache pkgnames clang- | grep -E '^clang-[0-9]+$' | sort -V | tail -n 1)"
	;;
*)
	echo "usage: $0 build|lint|peers" >&2
	exit 2
	;;
esac
