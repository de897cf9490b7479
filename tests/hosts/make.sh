#!/bin/sh
# The module for a plain Makefile: what is particular to make.
. "$SRC/tests/tap.sh"
. "$SRC/tests/hosts/host.sh"
need "$walprobe"
"$MAKE" --version 2>/dev/null | grep -q GNU || skip_all "needs GNU make"
enter_work "$BUILD"
unset CC CFLAGS CPPFLAGS LDFLAGS
mkdir "it's a host" && cd "it's a host" || exit
"$BUILD/walprobize" --make >/dev/null
cp "$SRC/tests/hosts/projects/show.c" .
cat >Makefile <<'END'
include walprobe/walprobe.mk
WALPROBE_OPTIONS = prealloc-method=sparse
CPPFLAGS = -I.
all: show other.o
show: show.o
show.o other.o: walprobe_config.h
other.o: CFLAGS += -fPIC
other.o: show.c ; $(CC) $(CPPFLAGS) $(CFLAGS) -c -o $@ show.c
clean: walprobe-clean ; rm -f show *.o
END

# keeps_defaults NAME REASON [ARGUMENT]...
keeps_defaults() {
    name=$1 reason=$2
    shift 2
    run "$MAKE" walprobe_config.h WAL_SYNC_METHOD=open_sync "$@"
    has "$name: the reason" "$status $(echo "$out$err" | grep 'defaults are kept')" "$reason"
    is "$name: the pins, and no verdict" "$status $(macro . 'DEFAULT_[SP].*_NAME' | xargs) $(macro . O_DSYNC_VERDICT)" \
        "0 open_sync sparse WALPROBE_VERDICT_UNVERIFIED"
}

# shellcheck disable=SC2016
odd='-a "b'\''c $(shell touch pwned) `touch pwned`;\n#%'
mkdir -- "$odd"
set -- env WAL_PROBE_DIR="$odd" SOURCE_DATE_EPOCH=1 "$MAKE" WAL_SYNC_METHOD=open_sync WAL_PROBE_EFFORT=quick \
    FILE_EXTEND_METHOD=write_zeros
run "$@" -j4
is "a parallel make of the host's own goal probes once" "$status $(./show) $(echo "$out" | grep -c ' sync_method')" "0 open_sync sparse 1"
is "the header is the command's" "$(cat walprobe_config.h)" \
    "$("$walprobe" --no-timing --sync-method=open_sync --prealloc-method=sparse --extend-method=write_zeros --format=header)"
check "an odd directory stays text" test ! -e pwned
check "then nothing is out of date" "$@" -q
check "nor for a target with flags of its own" "$@" -q other.o

# From here on, a program that is quick to compile takes the probe's place.
fake_probe() {
    printf '%s\n' "$(grep '^#define WALPROBE_PROTOCOL' "$BUILD/walprobe-probe.c")" '#include <stdio.h>' \
        "int main(void) { $1; }" >walprobe/walprobe-probe.c
}

fake_probe 'return puts("answer sync_method fsync measured\nanswer verdict_open_datasync fake measured\nwarning the disk lies\nend") < 0'
run "$@"
is "a new probe is run, its warning is shown, and pins stand" "$(./show) $(macro . O_DSYNC_VERDICT) $err" \
    "open_sync sparse WALPROBE_VERDICT_FAKE WARNING: walprobe: the disk lies (See WAL_PROBE_DIR.)"
"$MAKE" -n WAL_PROBE=no >/dev/null
is "make -n leaves the header" "$(macro . O_DSYNC_VERDICT)" WALPROBE_VERDICT_FAKE
"$MAKE" WAL_PROBE=no WALPROBE_OPTIONS=sync-method=open_datasync >/dev/null
is "other options rebuild the host" "$(./show)" "open_datasync write_zeros"

keeps_defaults SOURCE_DATE_EPOCH "SOURCE_DATE_EPOCH is set" SOURCE_DATE_EPOCH=1
keeps_defaults "switched off" "WAL_PROBE is off" WAL_PROBE=OFF
keeps_defaults "a failing compiler" "did not compile" CC=false
keeps_defaults "no compiler" "did not compile" CC=no-such-compiler
can "a cross build" aarch64-linux-gnu-gcc && [ "$(uname -m)" != aarch64 ] &&
    keeps_defaults "a cross build" cross-compiling CC=aarch64-linux-gnu-gcc WAL_PROBE=yes
fake_probe 'puts("answer verdict_open_datasync real measured"); return 3'
keeps_defaults "a probe that fails halfway" "failed with status 3"
fake_probe 'for (int i = 0; i < 1; i++) puts("answer sync_method fsync measured\nend"); return 0'
"$MAKE" walprobe_config.h CFLAGS='-std=c89 -Werror' >/dev/null
is "a host in C90 is measured" "$(macro . DEFAULT_SYNC_METHOD_NAME)" '"fsync"'
rm walprobe/walprobe-probe.c
keeps_defaults "no probe" "is missing"

for _ in first second; do run "$MAKE" WAL_SYNC_METHOD=fdatasink; done
has "a wrong pin stops every make" "$status $err" "2 walprobe: invalid WAL_SYNC_METHOD 'fdatasink'; valid values: "
run "$MAKE" WAL_PROBE_DIR=nowhere
has "so does a missing directory" "$status $err" "2 walprobe: WAL_PROBE_DIR 'nowhere'"

"$MAKE" clean >/dev/null
rmdir -- "$odd"
is "clean leaves nothing" "$(echo *)" "Makefile show.c walprobe"
mkdir elsewhere
"$MAKE" -C elsewhere -f ../walprobe/walprobe.mk WALPROBE_HEADER=include/wal.h include/wal.h >/dev/null 2>&1
check "another header, in another directory" grep -q WALPROBE_DEFAULT_SYNC_METHOD elsewhere/include/wal.h
finish
