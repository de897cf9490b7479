#!/bin/sh
# What differs from one build machine to the next: its compiler, its tools, its mounts, and whether
# walprobe is installed. Every build system must cope with each in the same way.
. "$SRC/tests/tap.sh"
. "$SRC/tests/hosts/host.sh"
need autoconf "$walprobe"
need_disk
enter_work "$BUILD"
install_walprobe
plain_path=${PATH#*:}

# In place of the probe, a program that is quick to compile, is C99 and not C++, and counts its runs.
cat >"$prefix/share/walprobe/walprobe-lean.c" <<END
$(grep '^#define WALPROBE_PROTOCOL' "$BUILD/walprobe-probe.c")
#include <stdio.h>
int main(void)
{
    FILE *restrict class = fopen("$work/runs", "a");
    for (int i = 0; i < 1; i++)
        fputs("run\\n", class);
    return puts("answer sync_method open_sync measured\\nanswer prealloc_method sparse measured\\n"
                "answer extend_method write_zeros measured\\nanswer verdict_open_datasync real measured\\n"
                "answer verdict_posix_fallocate real measured\\nend") < 0;
}
END

# make_host WORDS: a host in C90 for $system, with its probe's source in $source.
make_host() {
    rm -rf host build && mkdir host build
    case $system in
    autoconf)
        printf '%s\n' 'AC_INIT([host], [1])' 'AC_CONFIG_AUX_DIR([aux])' 'm4_include([aux/walprobe.m4])' \
            "WALPROBE_CHECK([$1])" WALPROBE_HEADER AC_OUTPUT >host/configure.ac
        walprobize host && in_directory host autoconf
        ;;
    meson)
        printf '%s\n' "project('host', 'c', default_options: ['c_std=c89'])" \
            "subproject('walprobe', default_options: ['options=$1'])" >host/meson.build
        walprobize --meson host
        ;;
    cmake)
        printf '%s\n' 'cmake_minimum_required(VERSION 3.17)' 'project(host C)' 'set(CMAKE_C_STANDARD 90 CACHE STRING "")' \
            'include(cmake/walprobe/walprobe-config.cmake)' "walprobe_check(OPTIONS $1)" \
            'walprobe_check(HEADER second.h OPTIONS choices=tree)' >host/CMakeLists.txt
        walprobize --cmake host
        ;;
    make)
        printf '%s\n' "WALPROBE_OPTIONS = $1" 'include ../host/walprobe/walprobe.mk' >host/Makefile
        walprobize --make host
        ;;
    esac >/dev/null
    source=$(find host -name walprobe-probe.c)
}

# Configures in ./build, with the environment given, measuring ./place. Sets $result to the exit
# status, the probe's runs and the sync method.
configure() {
    : >runs
    again=
    [ ! -f build/build.ninja ] || again=--reconfigure
    case $system in
    autoconf) run in_directory build env "$@" ../host/configure -C --with-wal-probe-dir="$work/place" ;;
    meson) run env "$@" meson setup $again build host -Dwalprobe:wal-probe-dir="$work/place" ;;
    cmake) run env "$@" cmake -S host -B build -DWAL_PROBE_DIR="$work/place" ;;
    make) run env "$@" WAL_PROBE_DIR="$work/place" "$MAKE" -C build -f ../host/Makefile walprobe_config.h ;;
    esac
    read_result
}

read_result() {
    header=$(find build -name walprobe_config.h)
    result="$status $(grep -c . runs) $(macro "${header%/*}" DEFAULT_SYNC_METHOD_NAME)"
}

measured='0 1 "open_sync"' kept='0 0 "open_sync"' defaults='0 0 "fdatasync"'
# As an editor on Windows may save it, with a byte order mark, CRLF and Latin-1.
{
    printf '\357\273\277walprobe_cv_sync_method=fsync\n# caf\351\n'
    "$walprobe" --no-timing --format=site
} | awk '{ printf "%s\r\n", $0 }' >'the server.site'
mkdir old new && ln -s . place
printf '#!/bin/sh\necho walprobe 0.0.9\n' >old/walprobe
cc -o stand-in "$prefix/share/walprobe/walprobe-lean.c"
# shellcheck disable=SC2016
printf '#!/bin/sh\n[ "$1" = --version ] || exec "%s/stand-in"\necho walprobe 10.0.0\n' "$work" >new/walprobe
chmod +x old/walprobe new/walprobe

for system in autoconf meson cmake make; do
    can $system $system || continue
    [ $system != make ] || "$MAKE" --version 2>/dev/null | grep -q GNU || continue
    make_host ''
    configure CFLAGS='-std=c89 -pedantic-errors'
    is "$system: a host in C90" "$result" "$measured"
    configure CFLAGS='-std=c89 -pedantic-errors'
    is "$system: the answers are kept" "$result" "$kept"
    case $system in
    meson | cmake) check "$system: and so is the evidence" grep 'running with' "$header.log" ;;
    esac
    rm place && ln -s /dev place
    configure CFLAGS='-std=c89 -pedantic-errors'
    is "$system: but not once the directory is on another filesystem" "$result" "$measured"
    rm place && ln -s . place

    # Meson and CMake themselves refuse a C++ compiler for C, and c99 refuses Meson's flag for C90.
    sed "s/'c_std=c89'//" host/meson.build >edited 2>/dev/null && mv edited host/meson.build
    for compiler in g++ c99; do
        case $system.$compiler in meson.g++ | cmake.g++) continue ;; esac
        can "$system: CC=$compiler" $compiler || continue
        rm -rf build && mkdir build
        configure CC=$compiler
        is "$system: CC=$compiler" "$result" "$measured"
    done

    rm -rf "$source" build && mkdir build
    configure
    has "$system: a missing C file gives the defaults and a warning" "$result $(cat stdout stderr | tr -s ' \n' ' ' | grep -o 'probe is missing')" \
        "$defaults probe is missing"

    make_host installed
    is "$system: installed, so walprobize copies no C file" "$source$(walprobize --check host | grep -v current)" ""
    configure PATH="$work/old:$plain_path"
    is "$system: installed, but too old" "$result $(cat stdout stderr | grep -c 'or later is not installed')" "$defaults 1"
    if [ -z "$(PATH=$plain_path command -v walprobe)" ]; then
        rm -rf build && mkdir build
        configure PATH="$plain_path"
        is "$system: not installed" "$result $(cat stdout stderr | grep -c 'or later is not installed')" "$defaults 1"
    fi
    [ $system != make ] || rm build/walprobe_config.h
    configure PATH="$work/new:$plain_path"
    is "$system: the installed command is run" "$result" "$measured"

    if [ $system = autoconf ]; then
        cp 'the server.site' server.site
        configure CONFIG_SITE="$work/server.site"
        is "$system: a site file with a byte order mark is replayed" "$result$(find build -name 'conf*.site*')" '0 0 "fsync"'
        continue
    fi
    configure CONFIG_SITE="$work/the server.site"
    is "$system: CONFIG_SITE is replayed" "$result" '0 0 "fsync"'
    [ $system != make ] || continue
    configure
    is "$system: and remembered" "$result" '0 0 "fsync"'
done

if can "Meson as distributions and Windows run it" meson ninja; then
    system=meson
    make_host opt-in
    run env SOURCE_DATE_EPOCH=1 meson setup build host --auto-features=enabled
    read_result
    is "--auto-features=enabled asks for no measurement" "$result" "$defaults"
    rm -rf build

    # The compiler and ninja get their own path back, and Meson is run by its own interpreter.
    mkdir bare
    for program in cc ar ninja meson; do
        [ $program = meson ] && path= || path="PATH='$PATH'"
        printf '#!/bin/sh\n%s exec "%s" "$@"\n' "$path" "$(command -v $program)" >bare/$program
        chmod +x bare/$program
    done
    run env PATH="$work/bare" meson setup build host -Dwalprobe:wal-probe=disabled
    is "with no sh, Meson defines the defaults" "$(macro "${header%/*}" DEFAULT_SYNC_METHOD_NAME) $(macro "${header%/*}" O_DSYNC_VERDICT)" \
        '"fdatasync" WALPROBE_VERDICT_UNVERIFIED'
    run env PATH="$work/bare" meson configure build -Dwalprobe:wal-prealloc-method=sparse
    run env PATH="$work/bare" meson setup --reconfigure build host
    is "and the pins" "$(macro "${header%/*}" DEFAULT_PREALLOC_METHOD)" WALPROBE_PREALLOC_SPARSE
fi

if can "CMake as hosts use it" cmake; then
    system=cmake
    make_host 'prealloc-method=sparse'
    sed -i.old 's/^include(/set(WAL_PROBE OFF)\n&/' host/CMakeLists.txt
    # shellcheck disable=SC2016
    echo 'file(READ "${CMAKE_BINARY_DIR}/walprobe_config.h" already_there)' >>host/CMakeLists.txt
    configure
    is "a host's own WAL_PROBE holds on the first run, and the header is there at once" "$result" "$defaults"
    run cmake -S host -B build -DWALPROBE_SH=OFF
    is "with no sh, CMake defines the pins and the defaults" \
        "$status $(macro build DEFAULT_SYNC_METHOD_NAME) $(macro build DEFAULT_PREALLOC_METHOD)" '0 "fdatasync" WALPROBE_PREALLOC_SPARSE'
fi
finish
