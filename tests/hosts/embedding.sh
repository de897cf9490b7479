#!/bin/sh
# The projects in tests/hosts/projects, built and run against an installed walprobe. The methods are
# pinned, so that the answers do not hang on timing; the verdicts are still measured.
. "$SRC/tests/tap.sh"
. "$SRC/tests/hosts/host.sh"
need "$walprobe" autoreconf jq
need_disk
enter_work "$BUILD"
install_walprobe
projects=$SRC/tests/hosts/projects
pins='--with-wal-sync-method=open_sync --with-wal-prealloc-method=sparse'
walprobe --no-timing --sync-method=open_sync --prealloc-method=sparse --format=header >measured.h

# copy_project NAME DIR [WALPROBIZE-OPTION]
copy_project() {
    cp -R "$projects/$1" "$2" && chmod -R u+w "$2" && cp "$projects/show.c" "$2" &&
        { [ "$1" = cmake ] || walprobize ${3:+"$3"} "$2" >/dev/null; }
}

# builds NAME DIR SHELL [CONFIGURE-ARGUMENT]...
builds() {
    name=$1 dir=$2 shell=$3
    shift 3
    # shellcheck disable=SC2086
    if (cd "$dir" && rm -f show && CONFIG_SHELL=$shell "$shell" ./configure $pins "$@" && "$MAKE") >build.log 2>&1; then
        is "$name" "$("$dir/show") $(grep -c 'the storage with walprobe... done' build.log) $(cmp measured.h "$dir/walprobe_config.h")" \
            "open_sync sparse 1 "
    else
        fail "$name" "$(cat build.log)"
    fi
}

if can "Automake with Libtool" automake libtoolize; then
    copy_project automake automake
    check "autoreconf has no complaint" autoreconf -fi -Wall -Werror automake
    builds "Automake with Libtool" automake /bin/sh
    has "config.h has the choice" "$(cat automake/config.h)" "#define WALPROBE_DEFAULT_SYNC_METHOD WALPROBE_SYNC_OPEN_SYNC"
    is "config.h has all that the header has" "$(grep 'define WALPROBE_' automake/config.h | sort)" \
        "$(grep 'define WALPROBE_' measured.h | grep -v CONFIG_H | sort)"
    has "the methods are substituted" "$(cat automake/Makefile)" "WALPROBE_PREALLOC_METHOD = sparse"
    check "the host's make distcheck" "$MAKE" -C automake distcheck
    is "ships both files" "$(tar tzf automake/*.tar.gz | grep -c 'm4/walprobe.m4$\|build-aux/walprobe-probe.c$')" 2
fi

spaced='a path (with) spaces'
copy_project autoconf "$spaced"
in_directory "$spaced" autoconf
for shell in dash bash; do
    can "$shell, in a path with spaces" $shell && builds "$shell, in a path with spaces" "$spaced" "$(command -v $shell)"
done
for compiler in gcc clang; do
    can $compiler $compiler && builds $compiler "$spaced" /bin/sh CC=$compiler
done
can musl-gcc musl-gcc && builds musl-gcc "$spaced" /bin/sh CC=musl-gcc
if can "Autoconf 2.69 alone" autoconf2.69; then
    check "Autoconf 2.69 has no complaint" in_directory "$spaced" autoconf2.69 -f -Wall -Werror
    builds "Autoconf 2.69 alone" "$spaced" /bin/sh
fi
if can "C++ with -Werror and an unbuilt library" c++; then
    copy_project cxx cxx
    in_directory cxx autoconf
    builds "C++ with -Werror and an unbuilt library" cxx /bin/sh
fi

if can Meson meson ninja; then
    copy_project meson "meson host" --meson
    header=subprojects/walprobe/walprobe_config.h
    check "Meson configures" meson setup "meson host/build" "meson host" -Dwalprobe:wal-sync-method=open_sync -Dwalprobe:wal-prealloc-method=sparse
    check "Meson builds" ninja -C "meson host/build"
    is "Meson's header is the command's" "$("meson host/build/show")$(cmp measured.h "meson host/build/$header")" "open_sync sparse"
    echo '#error not again' >>"meson host/subprojects/walprobe/walprobe-probe.c"
    meson setup --reconfigure "meson host/build" "meson host" >/dev/null
    check "Meson keeps its answers" cmp measured.h "meson host/build/$header"
    run meson setup "meson host/broken" "meson host"
    has "Meson warns of a broken probe" "$status $out" "did not compile"
    walprobize --meson --force "meson host" >/dev/null
    has "and measures once it is mended" "$(meson setup --reconfigure "meson host/broken" "meson host")" "verdict_fsync"
    run meson setup "meson host/wrong" "meson host" -Dwalprobe:wal-sync-method=fsync_writethrough
    has "Meson lists the valid methods" "$out" "valid values: fdatasync fsync open_datasync open_sync"
fi

if can CMake cmake; then
    copy_project cmake "cmake host" && cp "$projects/uses-library.c" "cmake host"
    set -- cmake -S "cmake host" -DCMAKE_PREFIX_PATH="$prefix" -Werror=dev
    check "CMake configures" "$@" -B "cmake host/build" -DWAL_SYNC_METHOD=open_sync -DWAL_PREALLOC_METHOD=sparse
    check "CMake builds" cmake --build "cmake host/build"
    is "CMake's header is the command's" "$("cmake host/build/show")$(cmp measured.h "cmake host/build/walprobe_config.h")" "open_sync sparse"
    run "$@" -B "cmake host/build" -DCMAKE_C_FLAGS=-Dmain=
    check "CMake keeps its answers" cmp measured.h "cmake host/build/walprobe_config.h"
    run "$@" -B "cmake host/idle" -DWAL_PROBE_DIR=/no/such/place
    has "CMake stops at a missing directory" "$status $(echo "$err" | tr -d '\n')" "/no/such/place"
    run "$@" -B "cmake host/idle" -DWAL_SYNC_METHOD=fdatasink
    has "CMake lists the valid methods" "$err" "invalid WAL_SYNC_METHOD 'fdatasink'"
    sed 's/walprobe 0.1/walprobe 99/' "$projects/cmake/CMakeLists.txt" >"cmake host/CMakeLists.txt"
    run "$@" -B "cmake host/idle"
    has "find_package refuses a walprobe that is too old" "$status $err" "walprobe-config.cmake, version: $(walprobe --version | sed 's/.* //')"
fi

if can "the library, found by pkg-config" pkg-config localedef && make_comma_locale; then
    pc_dir=$(dirname "$(find "$work/stage" -name walprobe.pc)")
    # shellcheck disable=SC2046
    check "the library, found by pkg-config" cc -o uses-library "$projects/uses-library.c" \
        $(PKG_CONFIG_SYSROOT_DIR=$work/stage PKG_CONFIG_LIBDIR=$pc_dir pkg-config --cflags --libs walprobe)
    run env LC_ALL="$comma_locale" LD_LIBRARY_PATH="$pc_dir/.." ./uses-library
    is "a decimal comma does not reach the report" "$(jq -sr '(.[0].elapsed_s | type) + " " + .[1]' stdout)" "number 0,5"
else
    skip "a decimal comma does not reach the report" "needs the de_DE locale's source"
fi

single=$prefix/share/walprobe/walprobe-probe.c
has "the single file is headed by its version and licence" "$(head -n 5 "$single" | tr -d '\n')" "$(walprobe --version). Do not edit. * * MIT License"
for compiler in "cc -static" "musl-gcc -static" i686-linux-gnu-gcc aarch64-linux-gnu-gcc; do
    # shellcheck disable=SC2086
    can "the single file: $compiler" ${compiler% *} &&
        is "the single file: $compiler" "$($compiler -O2 -Wall -Wextra -o "probe-${compiler% *}" "$single" 2>&1; echo $?)" 0
done
is "it is a program of its own" "$(./probe-cc . --no-timing --sync-method=open_sync --prealloc-method=sparse --format=header)" "$(cat measured.h)"
finish
