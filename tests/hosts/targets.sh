#!/bin/sh
# A named log gets the target's defaults from every build system, when nothing can run. The targets
# are played by this compiler, with headers that declare only what each system has.
. "$SRC/tests/tap.sh"
. "$SRC/tests/hosts/host.sh"
enter_work "$BUILD"

# make_target NAME MACRO FUNCTION...
make_target() {
    mkdir "$1"
    target=$1
    printf '%s\n' '#undef __linux__' '#define O_DSYNC 1' "#define $2 2" >"$target/fcntl.h"
    shift 2
    printf 'int %s(int);\n' "$@" >"$target/unistd.h"
}
make_target macos F_FULLFSYNC fsync
make_target freebsd O_DIRECT fsync fdatasync posix_fallocate
make_target openbsd O_SYNC fsync fdatasync

# The target, the host's words, and the sync, preallocation and any write methods.
cat >table <<'END'
macos|log=innodb|fsync_writethrough write_zeros buffered
macos|log=etcd prealloc-methods=posix_fallocate,none|fsync_writethrough none
freebsd|log=innodb|fdatasync posix_fallocate buffered
freebsd|log=etcd|fsync sparse
openbsd|log=innodb|fdatasync write_zeros buffered
END

# Each builds $words for $target, and leaves the header in the directory $result.
build_autoconf() {
    # shellcheck disable=SC2016
    [ -d autoconf ] || make_plain_host autoconf 'WALPROBE_CHECK([log=$LOG])
WALPROBE_HEADER'
    source=autoconf
    if [ "$words" != "${words%% *}" ]; then
        source=$result.source
        make_plain_host "$source" "WALPROBE_CHECK([$words])
WALPROBE_HEADER"
    fi
    in_directory "$result" "../$source/configure" --disable-wal-probe CPPFLAGS="-I$work/$target" LOG="${words#log=}"
}

build_meson() {
    mkdir -p meson
    cp "$BUILD/meson/meson.build" "$BUILD/meson/meson_options.txt" "$BUILD/walprobe-header.sh" meson
    meson setup "$result" meson -Dwal-probe=disabled -Doptions="$words" -Dc_args="-I$work/$target"
}

# The rows of a target share a build directory, so that its compiler is looked at once.
build_cmake() {
    mkdir -p cmake
    cp "$BUILD/walprobe-config.cmake" "$BUILD/walprobe-header.sh" cmake
    # shellcheck disable=SC2016
    printf '%s\n' 'cmake_minimum_required(VERSION 3.17)' 'project(host C)' 'include(walprobe-config.cmake)' \
        'walprobe_check(OPTIONS ${WORDS})' >cmake/CMakeLists.txt
    CFLAGS="-I\"$work/$target\"" cmake -S cmake -B "cmake/$target" -DWAL_PROBE=OFF -DWORDS="$(echo "$words" | tr ' ' ';')" &&
        mv "cmake/$target/walprobe_config.h" "$result"
}

build_make() {
    cp "$BUILD/walprobe.mk" "$BUILD/walprobe-header.sh" "$result"
    "$MAKE" -s -C "$result" -f ./walprobe.mk WAL_PROBE=no WALPROBE_OPTIONS="$words" CPPFLAGS="-I../$target" walprobe_config.h
}

defaults() {
    for choice in SYNC PREALLOC WRITE; do
        macro "$result" "DEFAULT_${choice}_METHOD" | sed "s/WALPROBE_${choice}_//"
    done | tr '[:upper:]' '[:lower:]' | paste -s -d ' ' -
}

for system in autoconf meson cmake make; do
    can $system $system || continue
    [ $system != make ] || "$MAKE" --version 2>/dev/null | grep -q GNU || continue
    row=0
    while IFS='|' read -r target words methods <&3; do
        row=$((row + 1)) result=$system.$row
        mkdir "$result"
        "build_$system" >log 2>&1 || cat log >&2
        is "$system, for $target: $words" "$(defaults) $(grep -c 'WARNING: walprobe\|CMake Warning' log)" "$methods 0"
    done 3<table
done
finish
