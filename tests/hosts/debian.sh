#!/bin/sh
# Makes Debian packages of walprobe, and of $GDBM_SOURCE with the thin macro if that is given. Each is built twice
# with its tests on, in the build directory and on tmpfs, and must come to the same bytes with lintian quiet.
# ONLY, a list as for TESTS, shortens walprobe's tests.
. "$SRC/tests/tap.sh"
. "$SRC/tests/hosts/host.sh"
for program in dpkg-buildpackage dh lintian ${GDBM_SOURCE:+dh-exec}; do
    command -v "$program" >/dev/null || { echo "check-debian needs $program" >&2 && exit 2; }
done
[ -z "$GDBM_SOURCE" ] || GDBM_SOURCE=$(cd "$GDBM_SOURCE" && pwd) || exit 2
enter_work "$BUILD"
in_memory=$(mktemp -d /dev/shm/walprobe-test.XXXXXX) || exit 1
trap 'rm -rf "$in_memory"; leave_work' EXIT
maintainer='The walprobe authors <walprobe@walprobe.invalid>'

# add_binary NAME SECTION DEPENDS SUMMARY FILES...
add_binary() {
    printf '\nPackage: %s\nSection: %s\nArchitecture: any\n' "$1" "$2"
    # shellcheck disable=SC2016
    printf 'Depends: ${misc:Depends}, ${shlibs:Depends}%s\nDescription: %s\n' "$3" "$4"
    printf ' walprobe finds out whether O_DSYNC, posix_fallocate and their kin are real\n'
    printf ' and fast on a given storage, and chooses defaults for a write-ahead log.\n'
    list=debian/$1.install
    shift 4
    printf '%s\n' "$@" >"$list"
} >>debian/control

# shellcheck disable=SC2016
package_walprobe() {
    mkdir -p debian/source
    echo '3.0 (quilt)' >debian/source/format
    printf 'walprobe (%s-1) unstable; urgency=medium\n\n  * A test of the packaging.\n\n -- %s  %s\n' \
        "${release#*-}" "$maintainer" "$(date -R)" >debian/changelog
    cp LICENSE debian/copyright
    printf '%s\n' 'Source: walprobe' 'Priority: optional' "Maintainer: $maintainer" 'Rules-Requires-Root: no' \
        'Build-Depends: debhelper-compat (= 13), jq, libcmocka-dev, libjansson-dev, pkg-config' >debian/control
    add_binary libwalprobe0 libs '' 'library that probes sync methods' 'usr/lib/*/*.so.*'
    add_binary libwalprobe-dev libdevel ', libwalprobe0 (= ${binary:Version})' 'files for embedding walprobe' \
        usr/include 'usr/lib/*/*.so' 'usr/lib/*/pkgconfig' usr/share/aclocal usr/share/man/man3
    add_binary walprobe admin '' 'command that probes sync methods' usr/bin usr/share/doc usr/share/man/man1 usr/share/walprobe
    echo 'usr/lib/*/*.la' >debian/not-installed
    cat >debian/rules <<END
#!/usr/bin/make -f
export DEB_BUILD_MAINT_OPTIONS = hardening=+all
%:
	dh \$@
override_dh_auto_configure:
	dh_auto_configure -- --disable-static
override_dh_auto_test:
	dh_auto_test -- ${ONLY:+TESTS='$ONLY'}
END
    chmod +x debian/rules
}

# builds_twice NAME DIR [LINTIAN-OPTION]...
builds_twice() {
    name=$1 tree=$2
    shift 2
    for place in "$work/$name.disk" "$in_memory/$name"; do
        mkdir "$place" && cp -Rp "$tree" "$place/tree"
        check "$name builds and passes its tests in ${place%/*}" in_directory "$place/tree" dpkg-buildpackage -b -uc -d -J2
    done
    is "$name comes to the same bytes" "$(cd "$in_memory/$name" && cksum ./*.deb)" "$(cd "$name.disk" && cksum ./*.deb)"
    is "$name: lintian is quiet" "$(lintian --allow-root "$@" "$name.disk"/*.deb 2>&1)" ""
}

make_tarball
in_directory "dist/$release" package_walprobe
# These two are about this test's own changelog and address.
builds_twice walprobe "dist/$release" --suppress-tags initial-upload-closes-no-bugs,bogus-mail-host

if [ -n "$GDBM_SOURCE" ]; then
    dpkg-deb -x walprobe.disk/walprobe_*.deb installed
    PATH=$work/installed/usr/bin:$PATH
    cp -Rp "$GDBM_SOURCE" gdbm
    check "the example applies to Debian's GDBM" in_directory gdbm sh "$SRC/examples/gdbm.sh"
    export WALPROBE_FLAGS=--extend-method=posix_fallocate
    builds_twice gdbm gdbm
    is "gdbm has the packager's pin" "$(macro gdbm.disk/tree/glibc-build/src DEFAULT_EXTEND_METHOD_NAME)" '"posix_fallocate"'
fi
finish
