#!/bin/sh
# Hosts that run the installed command: its options for them, WALPROBE_COMMAND, and the manual's lines
# for the other build systems.
# shellcheck disable=SC2016
. "$SRC/tests/tap.sh"
. "$SRC/tests/hosts/host.sh"
need "$walprobe" autoconf
enter_work "$BUILD"

for words in '' 'choices=sync,extend default-extend-method=write_zeros opt-in installed=no source=x.c' \
    'log=innodb prealloc-methods=sparse,none sync-method=fsync choices=prealloc,write'; do
    walprobe_system=make walprobe_header=script.h walprobe_options=$words walprobe_probe=no sh "$BUILD/walprobe-header.sh" >/dev/null
    # shellcheck disable=SC2046
    run "$walprobe" /nowhere --no-probe --format=header $(for word in $words; do echo "--$word"; done)
    is "--no-probe gives the script's header: $words" "$status $out" "0 $(cat script.h)"
done
for format in text json site conf tap; do
    run "$walprobe" --no-probe --sync-method=open_sync --format=$format
    has "--no-probe gives the pin as $format" "$status $(echo "$out" | grep -v '^# *walprobe' | grep -o open_sync | head -n 1)" "0 open_sync"
done
"$walprobe" --no-probe --format=json >declined.json
is "its report can be shown" "$("$walprobe" show declined.json --format=header)" "$("$walprobe" --no-probe --format=header)"
run "$walprobe" --no-probe --expect=safe
is "it cannot tell whether commits are safe" "$status" 3
refuses "it times nothing" "--no-probe" "$walprobe" --no-probe --max-p99=1ms
refuses "an unknown choice" "invalid --choices 'sync,colour'" "$walprobe" --choices=sync,colour
run "$walprobe" --no-probe --format=header --choices=sync --prealloc-method=sparse
has "a pin that the header cannot hold is named" "$err" "prealloc_method is pinned, but is not among --choices"
has "the defaults are those of the engine's release" "$("$walprobe" --no-probe --log=mysql --engine-version=8.0.36)" " fsync (default)"
run "$walprobe" --choices=prealloc --default-sync-method=fsync --no-timing --format=configure
has "a choice that is not used keeps its default" "$out" "answer sync_method fsync pinned"
run "$walprobe" --choices=prealloc --no-timing --format=site
is "and is no pin in a site file" "$(echo "$out" | grep -c 'default_sync_method=pinned')" 0
run "$walprobe" --required --no-probe
is "--required cannot do without the probe" "$status" 3
if ! "$walprobe" --no-timing --expect=safe >/dev/null 2>&1; then
    skip "--required" "needs a disk on which commits are safe"
else
    run "$walprobe" --required --max-bytes=4M
    is "--required cannot tell if a race ends early" "$status $(echo "$err" | grep -c 'limit on bytes')" "3 1"
    check "but needs no race for a pin" "$walprobe" --required --choices=sync --sync-method=fsync
fi

# In place of a measurement, this finds open_sync unless there is a pin, and under --expect=safe exits with $FINDING.
# With $UNFINISHED, it cannot tell under --required.
mkdir bin
cat >bin/walprobe <<END
#!/bin/sh
case " \$* " in *' --no-probe '*) exec "$walprobe" "\$@" ;; esac
case " \$* " in *' --required '*) [ -z "\$UNFINISHED" ] || exit 3 ;; esac
case " \$* " in *' --expect=safe '*) ;; *) FINDING=0 ;; esac
for word; do
    shift
    case \$word in --expect=safe | --required) ;; *) set -- "\$@" "\$word" ;; esac
done
"$walprobe" --no-probe --sync-method=open_sync "\$@" && exit "\${FINDING:-0}"
END
chmod +x bin/walprobe
PATH=$work/bin:$PATH

mkdir host
printf '%s\n' 'AC_INIT([host], [1])' 'm4_include([m4/walprobe-command.m4])' 'kilobytes=16' \
    'WALPROBE_COMMAND([include/wal.h], [choices=sync,extend block-size=${kilobytes}k ${more-installed}])' AC_OUTPUT >host/configure.ac
"$BUILD/walprobize" host >/dev/null
is "walprobize copies one file for the thin macro" "$(cd host && find . -name 'walprobe*')" ./m4/walprobe-command.m4
check "autoconf has no complaint" in_directory host autoconf -Wall -Werror
mkdir host/include
"$walprobe" --no-probe --format=header --choices=sync,extend --default-sync-method=fsync --output=host/include/wal.h.default
"$walprobe" --no-probe --format=header --sync-method=open_datasync --output="the server's.h"

# Each configures in ./build with the variables given, and sets $header.
build_autoconf() {
    header=build/include/wal.h
    in_directory build ../host/configure "$@"
}

# gives NAME METHOD ARGUMENT...: "stop" for a build that must fail.
gives() {
    name=$1 wanted=$2
    shift 2
    rm -f build/include/wal.h build/walprobe_config.h
    mkdir -p build
    run "build_$system" "$@"
    got=stop
    [ "$status" != 0 ] || got=$(sed -n 's/.*DEFAULT_SYNC_METHOD_NAME "\(.*\)".*/\1/p' "$header")
    is "$system: $name" "$got" "$wanted"
}

# common_cases: what every build system's lines must do.
common_cases() {
    gives "it measures" open_sync WALPROBE=walprobe WALPROBE_FLAGS=
    gives "without the command, the checked-in header" fsync WALPROBE=no WALPROBE_FLAGS=
    gives "but then a pin stops the build" stop WALPROBE=no WALPROBE_FLAGS=--sync-method=fdatasync
    gives "a misspelt pin stops the build" stop WALPROBE=walprobe WALPROBE_FLAGS=--sync-method=sink
    export FINDING=1
    gives "on a disk that loses commits, the checked-in header" fsync WALPROBE=walprobe WALPROBE_FLAGS=
    unset FINDING
    export SOURCE_DATE_EPOCH=1
    gives "in a reproducible build too" fsync WALPROBE=walprobe WALPROBE_FLAGS=
    has "$system: and says so" "$out" "$excuse"
    gives "where the last pin holds" fdatasync WALPROBE=walprobe WALPROBE_FLAGS='--sync-method=open_sync --sync-method=fdatasync'
    unset SOURCE_DATE_EPOCH
}

system=autoconf excuse='wal.h.default (this build is not to measure)'
common_cases
gives "a cross build" fsync --host=aarch64-linux-gnu
has "it says why" "$out" "include/wal.h.default (this is a cross build)"
has "a checked-in header that the host's words would not give draws a warning" "$err" \
    "run walprobe --no-probe --format=header --choices=sync,extend --block-size=16k --installed --output=include/wal.h.default"
gives "--disable-wal-probe" fsync --disable-wal-probe
gives "--enable-wal-probe measures a reproducible build" open_sync --enable-wal-probe SOURCE_DATE_EPOCH=1
gives "a required measurement without the command" stop --enable-wal-probe=required WALPROBE=no
gives "or without a finished race" stop --enable-wal-probe=required UNFINISHED=yes
gives "which an ordinary build can do without" open_sync UNFINISHED=yes
gives "a required measurement that succeeds" open_sync --enable-wal-probe=required
gives "a misspelt wish" stop --enable-wal-probe=off
gives "no flag changes the header's format or place" open_sync WALPROBE_FLAGS='--format=json --output=other.h'
gives "opt-in" fsync more=opt-in
gives "the later word holds" open_sync more='opt-in=yes --opt-in=no'
gives "a site file's answer" open_sync walprobe_cv_sync_method=fsync
has "is not ignored in silence" "$err" "takes no walprobe_cv_ value"
gives "a disk of which nothing is known is not called measured" fsync FINDING=3
gives "a pin in two words" stop WALPROBE_FLAGS='--prealloc-method sparse'
(export SOURCE_DATE_EPOCH=1 && build_autoconf WALPROBE=walprobe >/dev/null 2>&1)
in_directory build ./config.status --recheck >/dev/null 2>&1
check "config.status --recheck keeps the header" cmp "$header" host/include/wal.h.default
echo '/* edited */' >>host/include/wal.h.default
has "unless the host has changed" "$(in_directory build ./config.status --recheck 2>&1)" "wal.h... measured"
gives "a pin that the checked-in header holds needs no command" fsync WALPROBE=no WALPROBE_FLAGS=--sync-method=fsync
gives "a pin of a choice that the host does not use" stop WALPROBE_FLAGS=--prealloc-method=sparse
gives "the server's header" open_datasync --with-wal-header="$work/the server's.h"
has "which does not replace the host's default in silence" "$err" 'NAME "open_datasync", unlike include/wal.h.default'
gives "with a method that the host lacks" stop --with-wal-header="$work/the server's.h" more=sync-methods=fsync,fdatasync
gives "or lists" open_datasync --with-wal-header="$work/the server's.h" more=sync-methods=fsync,open_datasync
awk '{ printf "%s\r\n", $0 }' host/include/wal.h.default >windows.h
gives "one with carriage returns" fsync --with-wal-header="$work/windows.h" WALPROBE=no
is "draws no warning" "$err" ""
gives "with a pin that it lacks" stop --with-wal-header="$work/the server's.h" WALPROBE_FLAGS=--sync-method=fsync
gives "a file that is no header" stop --with-wal-header="$work/declined.json"
"$walprobe" --no-probe --format=header --choices=prealloc --output=other.h
gives "a header without the host's choices" stop --with-wal-header="$work/other.h"
mv host/include/wal.h.default kept
gives "a missing checked-in header stops even a build that measures" stop
mv kept host/include/wal.h.default
has "the help has the command for a server" "$(host/configure --help)" "walprobe DIR --format=header --choices=sync,extend"

build_make() {
    cp host/Makefile host/walprobe_config.h.default build
    in_directory build "$MAKE" "$@"
}

build_bmake() {
    cp host/Makefile host/walprobe_config.h.default build
    in_directory build bmake "$@"
}

build_cmake() {
    cmake -S host -B build "-D$1" "-D$2"
}

build_meson() {
    [ ! -f build/build.ninja ] || set -- "$@" --reconfigure
    meson setup ${3:+"$3"} build host "-Dwalprobe=${1#*=}" "-Dwalprobe-flags=${2#*=}"
}

cp host/include/wal.h.default host/walprobe_config.h.default
cp "$SRC/examples/command.mk" host/Makefile
{ printf '%s\n' 'cmake_minimum_required(VERSION 3.17)' 'project(host NONE)' && cat "$SRC/examples/command.cmake"; } >host/CMakeLists.txt
{ echo "project('host')" && cat "$SRC/examples/command.meson"; } >host/meson.build
printf '%s\n' "option('walprobe', type: 'string', value: 'walprobe')" "option('walprobe-flags', type: 'string')" >host/meson_options.txt
header=build/walprobe_config.h excuse="not measured"
for system in make bmake cmake meson; do
    can $system $system || continue
    rm -rf build
    common_cases
done

for program in "$MAKE" bmake; do
    can "$program, outside its source" "$program" || continue
    rm -rf build && mkdir build
    for method in fsync open_datasync; do
        in_directory build "$program" -f ../host/Makefile VPATH=../host WALPROBE_FLAGS=--sync-method=$method >/dev/null 2>&1
    done
    is "$program: a new pin makes the header again" "$(macro build DEFAULT_SYNC_METHOD_NAME)" '"open_datasync"'
    for setting in WALPROBE=no CROSS_COMPILE=aarch64- SOURCE_DATE_EPOCH=1; do
        in_directory build "$program" -f ../host/Makefile VPATH=../host >/dev/null 2>&1
        in_directory build env $setting "$program" -f ../host/Makefile VPATH=../host >/dev/null 2>&1
        check "$program: $setting replaces a measured header by the checked-in one" cmp "$header" host/walprobe_config.h.default
    done
done
finish
