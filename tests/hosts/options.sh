#!/bin/sh
# Runs each row of options.table through every build system, and demands the same outcome, the same
# arguments for the probe and the same header as the command writes. Each row is built natively.
# Two of the four systems, by turns, also build it with the probe off or as a cross build.
#
# A build system is two functions. prepare_SYSTEM makes its host. build_SYSTEM MODE configures the
# row in $row, $words and $options in the directory $result, leaves its messages in "log" there,
# and fails if the build stops.
. "$SRC/tests/tap.sh"
. "$SRC/tests/hosts/host.sh"
need "$walprobe"
need_disk
enter_work "$BUILD"
set -f

# for_each_row COMMAND...: runs it with the columns set.
for_each_row() {
    row=0
    while IFS='|' read -r given idle native message defaults arguments <&3; do
        row=$((row + 1)) words=${given%%--*} idle_mode=off
        options=${given#"$words"}
        options=${options#--}
        [ $((row % 2)) -eq 0 ] || idle_mode=cross
        case ${system-}:$((row / 2 % 2)) in autoconf:0 | cmake:0 | meson:1 | make:1) idle_mode='' ;; esac
        "$@"
    done 3<table
}

# The probe's place is taken by a program that is quick to compile. It notes its arguments in the
# directory that it is given, and prints what the command replied to them, without timing.
make_probe() {
    cat >walprobe-probe.c <<END
$(grep '^#define WALPROBE_PROTOCOL' "$BUILD/walprobe-probe.c")
#include <stdlib.h>
#include <unistd.h>
int main(int argc, char **argv) { return execv(getenv("PLAY"), argv) + argc; }
END
    cat >play <<'END'
#!/bin/sh
for dir; do :; done
# A log's name must come first, or it would undo the words before it.
case $2 in --log=*) log=$2 && shift ;; *) log= ;; esac
arguments=$(echo $log $(printf '%s\n' "$@" | sed '1d; /^--$/,$d' | sort))
echo "${arguments:--}" >"$dir/arguments"
cat "${PLAY%/*}/$(cksum <"$dir/arguments").reply" 2>/dev/null && exit
# Arguments that have no reply are for the command to refuse.
rm "$dir/arguments"
exec "$BUILD/walprobe" $log "$@"
END
    chmod +x play
    PLAY=$work/play
    export PLAY
}

copy_probe() {
    cp walprobe-probe.c postgresql.site redis.site plain.site own.site bad.site "$1"
    cp walprobe-probe.c "$1/it's,\$a.c"
    sed 's/PROTOCOL .*/&0/' walprobe-probe.c >"$1/protocol-10.c"
}

# The command always has verdicts, so they are taken out of its header.
without_verdicts() {
    sed 's/\(_VERDICT WALPROBE_VERDICT_\).*/\1UNVERIFIED/; s|^#define \(WALPROBE_HAVE_.*\) 1|/* #undef \1 */|'
}

# Takes the answers of the choices that the row does not use out of a header.
without_unused() {
    case $words in *choices=*) ;; *) cat && return ;; esac
    used=${words##*choices=}
    awk -v used="${used%% *}" 'BEGIN { RS = "" }
        { choice = /O_DSYNC/ ? "sync" : /_POSIX_FALLOCATE_VERDICT|HAVE_/ ? "prealloc" : "" }
        match($0, /_(SYNC|PREALLOC|EXTEND|TREE|WRITE)_/) { choice = tolower(substr($0, RSTART + 1, RLENGTH - 2)) }
        choice == "" || /One way to/ || index(used, choice) { print (NR > 1 ? "\n" : "") $0 }'
}

# make_site NAME ARGUMENT...: a site file, and the header that goes with it.
make_site() {
    name=$1
    shift
    "$walprobe" --no-timing "$@" --format=json >run.json
    "$walprobe" show run.json --format=site >"$name.site"
    "$walprobe" show run.json --format=header >"$name.site.h"
}

# Writes the headers that the row must give, and the probe's reply.
# shellcheck disable=SC2086
expect_row() {
    set -- ${defaults:-fdatasync write_zeros}
    if [ -f "${options#*wal-site=}.h" ]; then
        cat "${options#*wal-site=}.h"
    elif [ -n "$arguments" ]; then
        reply=$(echo $arguments | cksum)
        [ -f "$reply.json" ] || "$walprobe" --no-timing ${arguments%-} --format=json >"$reply.json"
        "$walprobe" show "$reply.json" --format=header | without_unused >$row.measured.h
        "$walprobe" show "$reply.json" --format=configure | grep -v '^warning' >"$reply.reply"
        "$walprobe" --no-timing ${arguments%-} --sync-method=$1 --prealloc-method=$2 ${3:+--write-method=$3} \
            --extend-method=posix_fallocate --format=header | without_verdicts
    else
        sed "/DEFAULT_SYNC/ { s/FDATASYNC/$(echo $1 | tr '[:lower:]' '[:upper:]')/; s/fdatasync/$1/; }
            /DEFAULT_PREALLOC/ { s/WRITE_ZEROS/$(echo $2 | tr '[:lower:]' '[:upper:]')/; s/write_zeros/$2/; }" unmeasured.h
    fi | without_unused >$row.defaults.h
}

# The compiler's checks are cached, or they would take most of the time.
prepare_autoconf() {
    mkdir "$system"
    cp "$BUILD/walprobe.m4" "$system"
    copy_probe "$system"
    echo 'AC_INIT([host], [1]) AC_PROG_CC AC_OUTPUT' >"$system/configure.ac"
    in_directory "$system" sh -c "$system && ./configure -C" >/dev/null
    grep -v '^ac_cv_env\|^test .*ac_cv_env' "$system/config.cache" >"$system/compiler.site"
}

build_autoconf() {
    if [ "$1" = native ]; then
        printf 'AC_INIT([host], [1])\nm4_include([walprobe.m4])\nWALPROBE_CHECK([%s])\nWALPROBE_HEADER\nAC_OUTPUT\n' \
            "$words" >"$system/configure.ac"
        rm -f "$system/configure"
        in_directory "$system" "$system" -f -Wall -Werror 2>"$system/log" || rm -f "$system/configure"
    fi
    cp "$system/log" "$result"
    case $1 in
    native) set -- ;;
    off) set -- --disable-wal-probe ;;
    cross) set -- --build=x86_64-pc-linux-gnu --host=aarch64-unknown-linux-gnu CC=cc ;;
    esac
    cp "$system/compiler.site" "$result/site"
    for option in $options; do
        case $option in wal-site=*) cat "${option#*=}" >>"$result/site" ;; *) set -- "$@" "--with-$option" ;; esac
    done
    in_directory "$result" env CONFIG_SITE=./site ../configure "$@" >>"$result/log" 2>&1
}

# Meson is slow to start, so every row is an optional subproject of one host.
add_subproject() {
    mkdir -p meson/subprojects/row$row
    cp "$BUILD/meson/meson.build" "$BUILD/meson/meson_options.txt" "$BUILD/walprobe-header.sh" walprobe-probe.c meson/subprojects/row$row
    echo "subproject('row$row', required: false)" >>meson/meson.build
    echo "-Drow$row:options=$words" >>meson/rows
    for option in $options; do echo "-Drow$row:$option"; done >>meson/rows
    echo "-Drow$row:wal-probe=disabled" >>meson/off
}

prepare_meson() {
    mkdir meson
    copy_probe meson
    echo "project('host', 'c')" >meson/meson.build
    for_each_row add_subproject
    printf '%s\n' '[binaries]' "c = 'cc'" '[host_machine]' "system = 'linux'" "cpu_family = 'aarch64'" \
        "cpu = 'aarch64'" "endian = 'little'" >meson/cross.ini
    cat meson/rows >>meson/off
    set_up_meson native <meson/rows
    set_up_meson off <meson/off
    set_up_meson cross --cross-file meson/cross.ini <meson/rows
}

# set_up_meson MODE [ARGUMENT]... <MORE-ARGUMENTS
set_up_meson() {
    mode=$1
    shift
    while IFS= read -r argument; do set -- "$@" "$argument"; done
    meson setup "meson/$mode.d" meson "$@" >"meson/$mode.log" 2>&1
}

build_meson() {
    cp -R "meson/$1.d/subprojects/row$row/." "$result"
    sed -n "/^Executing subproject row$row /,/^Executing subproject/p" "meson/$1.log" >"$result/log"
    grep -q "Subproject row$row finished" "meson/$1.log"
}

# One build directory serves all the rows of a mode, so that the compiler is looked at once.
prepare_cmake() {
    mkdir cmake
    cp "$BUILD/walprobe-config.cmake" "$BUILD/walprobe-header.sh" cmake
    copy_probe cmake
    # shellcheck disable=SC2016
    printf '%s\n' 'cmake_minimum_required(VERSION 3.17)' 'project(host C)' 'include(walprobe-config.cmake)' \
        'walprobe_check(OPTIONS ${WORDS})' >cmake/CMakeLists.txt
}

build_cmake() {
    dir=cmake/$1.d
    case $1 in
    native) set -- ;;
    off) set -- -DWAL_PROBE=OFF ;;
    cross) set -- -DCMAKE_SYSTEM_NAME=Linux ;;
    esac
    for option in $options; do
        case $option in wal-site=*) option=wal-site=$work/${option#*=} ;; esac
        set -- "$@" "-D$(echo "${option%%=*}" | tr '[:lower:]-' '[:upper:]_')=${option#*=}"
    done
    cmake -S cmake -B "$dir" -Werror=dev -U 'WAL_*' -U '*_METHOD' -U 'WALPROBE_RECORD_*' -DWORDS="$(echo "$words" | sed 's/ *$//; s/ /;/g')" \
        "$@" >"$result/log" 2>&1
    built=$?
    mv "$dir/walprobe_config.h" "$dir/arguments" "$result" 2>/dev/null
    return $built
}

prepare_make() {
    mkdir make
    cp "$BUILD/walprobe.mk" "$BUILD/walprobe-header.sh" make
    copy_probe make
}

# A cross build is told by its compiler, which make.sh tests.
build_make() {
    if [ "$1" = native ]; then set -- WAL_PROBE=; else set -- WAL_PROBE=no; fi
    for option in $options; do set -- "$@" "$(echo "${option%%=*}" | tr '[:lower:]-' '[:upper:]_')=${option#*=}"; done
    env WALPROBE_OPTIONS="$words" "$@" "$MAKE" -s -C make -f ./walprobe.mk WALPROBE_HEADER="../$result/walprobe_config.h" \
        "../$result/walprobe_config.h" >"$result/log" 2>&1
    built=$?
    mv make/arguments "$result" 2>/dev/null
    return $built
}

build_row() {
    for mode in native $idle_mode; do
        result=$system/$row.$mode
        mkdir "$result"
        if ! "build_$system" "$mode"; then
            echo stop
        elif tr -s ' \n' ' ' <"$result/log" | grep -Eq 'WARNING: walprobe|CMake Warning at'; then
            echo warn
        else
            echo ok
        fi >"$result/outcome"
    done
}

# differences MODE OUTCOME ARGUMENTS: prints what the build did that it should not have.
differences() {
    result=$system/$row.$1 header=$row.measured.h
    [ -n "$3" ] || header=$row.defaults.h
    [ "$(cat "$result/outcome")" = "$2" ] || echo "$1: $(cat "$result/outcome"), not $2: $(tail -n 8 "$result/log")"
    [ "$2" = ok ] || echo "$message" | tr '&' '\n' | while read -r part; do
        tr -s ' \n' ' ' <"$result/log" | grep -qF -e "$part" || echo "$1: it does not say: $part"
    done
    [ "$(cat "$result/arguments" 2>/dev/null)" = "$3" ] || echo "$1: the probe got: $(cat "$result/arguments")"
    [ "$2" = stop ] || diff "$header" "$result/walprobe_config.h"
}

row_differences() {
    differences native "$native" "$arguments" && { [ -z "$idle_mode" ] || differences "$idle_mode" "$idle" ''; }
}

judge_row() {
    is "$system, native${idle_mode:+ and $idle_mode}: ${given:-no words}" "$(row_differences 2>&1 || echo differs)" ""
}

sed '/^#/d; /^$/d; s/ *| */|/g' "$SRC/tests/hosts/options.table" >table
make_probe
"$walprobe" --no-timing --sync-method=fdatasync --prealloc-method=write_zeros --extend-method=posix_fallocate --format=header |
    without_verdicts >unmeasured.h
make_site postgresql --log=postgresql --sync-method=open_sync --prealloc-method=sparse --write-method=direct
make_site plain
make_site redis --log=redis-aof
make_site own --commits=400:90,6kx2:9 --recycled --sync-method=fsync
printf '%s\r\n' "export walprobe_cv_verdict_fdatasync='fake' # seen on the server" '#walprobe_cv_sync_method=open_sync' \
    walprobe_cv_fast_open_datasync=no >bad.site
for_each_row expect_row

systems=
for system in autoconf meson cmake make; do
    can $system $system || continue
    [ $system != make ] || "$MAKE" --version 2>/dev/null | grep -q GNU || continue
    systems="$systems $system"
    ("prepare_$system" && for_each_row build_row) &
done
wait
for system in $systems; do
    for_each_row judge_row
done
finish
