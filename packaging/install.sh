#!/bin/sh
# usage: PREFIX=DIR LIBDIR=DIR [DESTDIR=DIR] VERSION=V SOVERSION=N BUILD=DIR install.sh install|uninstall
# It runs at the top of the source tree, and writes nothing there.
set -eu
umask 022

templates=$(dirname "$0")
lib=${DESTDIR:-}$LIBDIR
share=${DESTDIR:-}$PREFIX/share

give_up() {
	printf '%s\n' "$1" >&2
	exit 1
}

check_folder() {
	case $2 in
	*[,:\;\$\\]*) give_up "$1=$2: compiler flags cannot carry a path with any of , : ; \$ \\" ;;
	/*) ;;
	*) give_up "$1=$2: the path must be absolute" ;;
	esac
}

# Quotes a path for a .pc file, and then for the replacement in sed's s|||.
quoted() {
	printf '%s\n' "$1" | sed -e "s/[[:blank:]\"'#]/\\\\&/g" -e 's/[\\&|]/\\&/g'
}

# Copies the template NAME.in to FOLDER/NAME, with its holes filled.
fill() {
	mkdir -p "$2"
	sed -e "s|@version@|$VERSION|" -e "s|@soversion@|$SOVERSION|" -e "s|@rpath@|$rpath|" \
		-e "s|@prefix@|$(quoted "${PREFIX%/}")|" -e "s|@libdir@|$(quoted "$pc_libdir")|" \
		"$templates/$1.in" >"$2/$1"
}

install_library() {
	install -D -m 644 -t "$lib" "$BUILD/$1.$SOVERSION"
	ln -sf "$1.$SOVERSION" "$lib/$1"
}

# shellcheck disable=SC2016 # these variables are pkg-config's
install_all() {
	case $LIBDIR in
	"$PREFIX"/*) pc_libdir='${prefix}'${LIBDIR#"$PREFIX"} ;;
	*) pc_libdir=$LIBDIR ;;
	esac
	case $(realpath -ms "$LIBDIR") in
	/lib | /lib64 | /usr/lib | /usr/lib64 | /usr/lib/*-linux-gnu) rpath= ;;
	*) rpath='-Wl,-rpath,${libdir} ' ;;
	esac

	install -D -m 644 -t "$lib/gcc-stencil" "$BUILD/stencil.so" "$BUILD/stencil-body.so"
	install_library libstencil.so
	fill stencil.pc "$lib/pkgconfig"
	if [ -e "$BUILD/libstencil_mpi.so" ]; then
		install_library libstencil_mpi.so
		fill stencil-mpi.pc "$lib/pkgconfig"
	fi
	fill stencil-config.cmake "$lib/cmake/stencil"
	fill stencil-config-version.cmake "$lib/cmake/stencil"
	install -D -m 644 -t "$share/man/man7" docs/gcc-stencil.7
	install -D -m 644 -t "$share/doc/gcc-stencil" README.md CHANGELOG.md LICENSE
	find docs examples -type f ! -name '.*' ! -name '*.7' ! -name '*.mk' ! -name '*.sh' \
		-exec install -D -m 644 {} "$share/doc/gcc-stencil/"{} \;
	printf 'Installed in %s.\n' "${DESTDIR:-}$PREFIX"
}

# Folders that other packages share stay.
uninstall_all() {
	rm -f "$lib/libstencil.so" "$lib/libstencil.so.$SOVERSION" \
		"$lib/libstencil_mpi.so" "$lib/libstencil_mpi.so.$SOVERSION" \
		"$lib/pkgconfig/stencil.pc" "$lib/pkgconfig/stencil-mpi.pc" "$share/man/man7/gcc-stencil.7"
	rm -rf "$lib/gcc-stencil" "$lib/cmake/stencil" "$share/doc/gcc-stencil"
}

check_folder PREFIX "$PREFIX"
check_folder LIBDIR "$LIBDIR"
"$1_all"
