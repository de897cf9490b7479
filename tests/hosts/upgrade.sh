#!/bin/sh
# Hosts that embed the release in $OLD_SOURCE are built, upgraded by walprobize alone, and built again
# in the same directories.
. "$SRC/tests/tap.sh"
. "$SRC/tests/hosts/host.sh"
if [ ! -f "$OLD_SOURCE/include/walprobe.h" ]; then
    echo "OLD_SOURCE='$OLD_SOURCE' is not the unpacked source of a release of walprobe" >&2
    exit 2
fi
OLD_SOURCE=$(cd "$OLD_SOURCE" && pwd)
enter_work "$BUILD"
install_walprobe
cp -Rp "$OLD_SOURCE" old && chmod -R u+w old
# shellcheck disable=SC2016
check "the old release makes its files" in_directory old sh -ec '[ -f configure ] || autoreconf -i
    ./configure --disable-command --disable-wal-probe --disable-static CFLAGS=-O0
    $MAKE'

# Each ends by running the host's program. The first call configures; later ones leave that to the build.
build_automake() {
    [ -f Makefile ] || { autoreconf -i && ./configure --with-wal-sync-method=open_sync --with-wal-prealloc-method=sparse; }
    "$MAKE" && ./show
}

build_meson() {
    [ -d build ] || meson setup build -Dwalprobe:wal-sync-method=open_sync -Dwalprobe:wal-prealloc-method=sparse
    ninja -C build && build/show
}

build_cmake() {
    [ -d build ] || cmake -B build -DWAL_SYNC_METHOD=open_sync -DWAL_PREALLOC_METHOD=sparse
    cmake --build build && build/show
}

# What the host's program prints, and then its header's answers.
outcome() {
    in_directory "$system" "build_$system" >build.log 2>&1 || cat build.log
    tail -n 1 build.log
    grep -i 'warning.*walprobe\|nothing was measured' build.log
    find "$system" -name walprobe_config.h -exec cat {} + | grep '^#define' | grep -v "^$constant"
}

for system in automake meson cmake; do
    cp -R "old/tests/hosts/projects/$system" old/tests/hosts/projects/show.c . && mv show.c $system
    case $system in automake) set -- ;; *) set -- --$system ;; esac
    old/walprobize "$@" $system >/dev/null
    [ $system != cmake ] || {
        sed '/uses-library/d; s|^find_package(walprobe.*|include(cmake/walprobe/walprobe-config.cmake)|' cmake/CMakeLists.txt >edited &&
            mv edited cmake/CMakeLists.txt
    }
    before=$(outcome)
    has "$system: the old host builds" "$before" "open_sync sparse
#define"
    has "$system: its copies are stale" "$(walprobize --check $system)" "walprobe-probe.c is stale"
    check "$system: walprobize, with no option" in_directory $system walprobize
    check "$system: its copies are current" walprobize --check "$@" $system
    is "$system: it builds in place, with the same header" "$(outcome)" "$before"
    rm -rf $system/build $system/Makefile $system/walprobe_config.h
    is "$system: and when configured afresh" "$(outcome)" "$before"
done
finish
