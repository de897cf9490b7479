#!/bin/sh
# What a host's #if sees: no branch for a choice that is not made, and the same macros with no shell.
. "$SRC/tests/tap.sh"
. "$SRC/tests/hosts/host.sh"
need "$walprobe"
enter_work "$BUILD"

# For each constant of walprobe.h, the manual's test, which leaves the constant's name if it is true.
sed -n 's/^#define WALPROBE_\(SYNC\|PREALLOC\|EXTEND\|TREE_SYNC\|WRITE\)_\([A-Z_]*\) .*/\1 \2/p' \
    "$SRC/include/walprobe.h" | while read -r choice method; do
    printf '#if WALPROBE_DEFAULT_%s_METHOD == WALPROBE_%s\n%s\n#endif\n' "$choice" "${choice}_$method" "${choice}_$method"
done >branches.c

branches_taken() {
    cc -E -P -include "$1" branches.c | xargs
}

# script_header WORDS: writes script.h, with nothing measured.
script_header() {
    walprobe_system=make walprobe_header=script.h walprobe_options=$1 walprobe_probe=no \
        sh "$BUILD/walprobe-header.sh" >/dev/null 2>&1
}

script_header choices=prealloc
is "the script: a choice that is not used takes no branch" "$(branches_taken script.h)" PREALLOC_WRITE_ZEROS
"$walprobe" --no-timing --sync-method=fsync --prealloc-method=sparse --extend-method=write_zeros --format=header >command.h
is "the command: nor does a choice that is not made" "$(branches_taken command.h)" \
    "SYNC_FSYNC PREALLOC_SPARSE EXTEND_WRITE_ZEROS TREE_SYNC_HINTED"
if can "config.h" autoconf; then
    make_plain_host host 'WALPROBE_CHECK([choices=sync])'
    in_directory host ./configure --disable-wal-probe >/dev/null
    is "config.h: nor there" "$(branches_taken host/config.h)" SYNC_FDATASYNC
fi

definitions() {
    grep '^#define WALPROBE_' "$1" | grep -v CONFIG_H | sort
}

# Each configures $words with no shell, and sets $header.
build_cmake() {
    header=cmake/build/walprobe_config.h
    mkdir -p cmake
    cp "$BUILD/walprobe-config.cmake" cmake
    printf '%s\n' 'cmake_minimum_required(VERSION 3.17)' 'project(host C)' 'include(walprobe-config.cmake)' \
        "walprobe_check(OPTIONS $words)" >cmake/CMakeLists.txt
    cmake -S cmake -B cmake/build -Werror=dev -DWALPROBE_SH=OFF
}

build_meson() {
    header=meson/build/walprobe_config.h
    mkdir -p meson
    cp "$BUILD/meson/meson_options.txt" meson
    sed "s/find_program('sh'/find_program('no-such-shell'/" "$BUILD/meson/meson.build" >meson/meson.build
    if [ -d meson/build ]; then set -- --reconfigure; fi
    meson setup "$@" meson/build meson -Doptions="$words"
}

for system in cmake meson; do
    can "$system with no shell" $system || continue
    for words in log=postgresql 'sync-methods=fsync log=rocksdb choices=sync,prealloc' \
        'log=innodb sync-methods=open_sync,fsync prealloc-methods=none,posix_fallocate' \
        'direct write-methods=buffered,direct default-sync-method=fsync prealloc-method=sparse'; do
        script_header "$words"
        run "build_$system"
        is "$system with no shell agrees with the script: $words" "$status $(definitions "$header")" "0 $(definitions script.h)"
    done
    words=colour=red
    run "build_$system"
    has "$system with no shell stops at an unknown word" "$status $out$err" "unknown option 'colour=red'"
done
finish
