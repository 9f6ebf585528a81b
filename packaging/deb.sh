#!/bin/sh
# usage: CC=gcc VERSION=V SOVERSION=N BUILD=DIR deb.sh
# Leaves BUILD/gcc-stencil_VERSION_ARCH.deb. It runs at the top of the source tree.
set -eu
umask 022

here=$(dirname "$0")
work=$(realpath "$BUILD")/deb
root=$work/debian/gcc-stencil

# shellcheck disable=SC2086 # $CC is a list of words
{
	cc1=$(realpath -s "$($CC -print-prog-name=cc1)")
	release=$($CC -dumpfullversion)
}
if ! dpkg-query -S "$cc1" >/dev/null; then
	echo "$CC is not from a Debian package, so none could depend on it; use make install" >&2
	exit 1
fi
compiler=gcc-${release%%.*}

rm -rf "$work"
mkdir -p "$root/DEBIAN"
DESTDIR=$root PREFIX=/usr LIBDIR=/usr/lib "$here/install.sh" install >/dev/null
find "$root/usr/lib" -type f -name '*.so*' -exec strip --strip-unneeded {} +
gzip -9n "$root/usr/share/man/man7/gcc-stencil.7"
mv "$root/usr/share/doc/gcc-stencil/LICENSE" "$root/usr/share/doc/gcc-stencil/copyright"
echo "activate-noawait ldconfig" >"$root/DEBIAN/triggers"
printf "%s $SOVERSION gcc-stencil (>= $VERSION)\n" libstencil libstencil_mpi >"$root/DEBIAN/shlibs"

# The plugin's undefined symbols are the compiler's, which is no cause for a warning.
needs() {
	(cd "$work" && dpkg-shlibdeps -O --warnings=0 -xgcc-stencil "$@") >"$work/needs"
	sed 's/^shlibs:Depends=//' "$work/needs"
}

# dpkg-shlibdeps reads this.
: >"$work/debian/control"
libraries=$(needs "$root/usr/lib/gcc-stencil/"*.so "$root/usr/lib/libstencil.so")
# Only programs that use ranks need MPI.
mpi=
[ ! -e "$root/usr/lib/libstencil_mpi.so" ] || mpi=", $(needs "$root/usr/lib/libstencil_mpi.so")"

cat >"$root/DEBIAN/control" <<EOF
Package: gcc-stencil
Version: $VERSION
Architecture: $(dpkg --print-architecture)
Maintainer: gcc-stencil
Installed-Size: $(du -sk "$root/usr" | cut -f1)
Depends: $compiler (>= $release), $compiler (<< $release+), $libraries
Recommends: gcc, libc6-dev, pkgconf
Suggests: cmake$mpi
Section: devel
Priority: optional
Description: GCC plugin that speeds up stencil loops in existing C
 Loops under "#pragma stencil" run in time tiles, on all cores and in vectors,
 with the same results. The package holds the plugin for GCC $release, its
 runtime, and files for pkg-config and CMake.
EOF
dpkg-deb --root-owner-group --build "$root" "$BUILD"
