#!/bin/sh
# The Autoconf macros, preset verdicts, and a probe that is broken.
. "$SRC/tests/tap.sh"
. "$SRC/tests/hosts/host.sh"
need autoconf "$walprobe"
enter_work "$BUILD"

# Makes the probe print what it is given, and keep the arguments that it got.
fake_probe() {
    printf '%s\n' "$2" >"$1/reply"
    cat >"$1/walprobe-probe.c" <<'END'
#define WALPROBE_PROTOCOL 1
#include <unistd.h>
int main(int argc, char **argv) { argv[0] = "./play"; return execv(argv[0], argv) + argc; }
END
    printf '#!/bin/sh\necho "$*" >>arguments; cat reply\n' >"$1/play"
    chmod +x "$1/play"
}

configure() {
    run in_directory host ./configure "$@"
}

make_plain_host host 'WALPROBE_CHECK([block-size=16k segment-size=1GiB workload=bulk direct \
  sync-methods=open_sync,fsync prealloc-methods=write_zeros,sparse default-prealloc-method=sparse],
  [echo ACTION measured], [echo ACTION not])
WALPROBE_HEADER'
fake_probe host "answer sync_method fsync measured
answer prealloc_method \$(touch\${IFS}pwned) measured
warning \`touch pwned\` \$(touch pwned)
end"
configure --with-wal-probe-time=2s --with-wal-probe-effort=quick
is "the OPTIONS reach the probe" "$(cat host/arguments)" \
    "--format=configure --block-size=16k --segment-size=1GiB --workload=bulk --direct=yes --effort=quick --max-time=2s --sync-methods=open_sync,fsync --default-sync-method=open_sync --prealloc-methods=write_zeros,sparse --default-prealloc-method=sparse -- ."
has "IF-MEASURED runs" "$out" "ACTION measured"
is "the probe's text stays text" "$status $(macro host DEFAULT_PREALLOC_METHOD_NAME)$(ls host/pwned 2>/dev/null)" '0 "sparse"'
configure --disable-wal-probe
is "with nothing run, the host's defaults hold" "$(macro host DEFAULT_SYNC_METHOD_NAME) $(macro host DEFAULT_PREALLOC_METHOD_NAME)" '"open_sync" "sparse"'
has "IF-NOT runs" "$out" "ACTION not"

make_plain_host host
for case in 'compile:#error broken' 'failed with status 1:int main(void) { return 1; }' \
    'failed with status 2:int main(void) { return 2; }' 'failed with status 139:int main(void) { return raise(11); }'; do
    printf '#define WALPROBE_PROTOCOL 1\n#include <signal.h>\n%s\n' "${case#*:}" >host/walprobe-probe.c
    rm -f host/config.cache
    configure -C
    has "a probe that cannot run warns: ${case%%:*}" "$(grep WARNING stderr)" "${case%%:*}"
    is "keeps the defaults, and caches nothing" \
        "$status $(macro host DEFAULT_SYNC_METHOD_NAME) $(macro host O_DSYNC_VERDICT) $(grep -c walprobe_cv host/config.cache)" \
        '0 "fdatasync" WALPROBE_VERDICT_UNVERIFIED 0'
done

make_plain_host host 'WALPROBE_FUNC_O_DSYNC([echo DSYNC real], [echo DSYNC not], [echo DSYNC unknown])
WALPROBE_FUNC_POSIX_FALLOCATE([echo FALLOCATE real], [echo FALLOCATE not], [echo FALLOCATE unknown])'
rm host/arguments
fake_probe host "answer verdict_open_datasync real measured
answer verdict_posix_fallocate emulated measured
end"
configure --with-wal-probe-dir=.
is "the FUNC macros run the probe once, without timing" "$(cat host/arguments)" "--format=configure --no-timing=yes -- ."
is "and take their branches" "$(grep '^DSYNC\|^FALLOCATE' stdout | tr '\n' ' ')" "DSYNC real FALLOCATE not "
is "and define what is real" "$(grep -c 'define WALPROBE_HAVE_REAL_O_DSYNC\|undef WALPROBE_HAVE_REAL_POSIX' host/config.h)" 2
configure --disable-wal-probe
has "or IF-UNKNOWN" "$out" "DSYNC unknown"

# branches FSYNC'S-VERDICT [ARGUMENT]: those taken where O_DSYNC and posix_fallocate are fake.
branches() {
    fake_probe host "answer verdict_fsync $1 measured
answer verdict_open_datasync fake measured
answer verdict_posix_fallocate fake measured
end"
    shift
    configure "$@"
    grep '^DSYNC\|^FALLOCATE' stdout | xargs
}
is "a fault of the build's own disk is not the target's" "$(branches fake)" "DSYNC unknown FALLOCATE unknown"
has "but configure says what it saw" "$(cat stdout)" "open_datasync is real... unverified (default: fake here"
is "a named directory stands for the server" "$(branches fake --with-wal-probe-dir=.)" "DSYNC not FALLOCATE not"
is "and O_DSYNC is at fault where another sync works" "$(branches real)" "DSYNC not FALLOCATE unknown"
branches fake --enable-wal-probe=required >/dev/null
has "a required measurement fails there" "$(cat stderr)" "error: walprobe: a measurement is required"

make_plain_host host 'WALPROBE_FUNC_O_DSYNC
WALPROBE_HEADER([deep/down.h])
WALPROBE_CHECK([opt-in source=elsewhere.c])'
mv host/walprobe-probe.c host/elsewhere.c
configure
has "opt-in waits to be asked" "$out" "fdatasync (default: --enable-wal-probe was not given)"
configure --enable-wal-probe --with-wal-probe-effort=quick
is "source= and a header in a directory" "$(grep -c 'with walprobe... done' stdout) $(grep -c DEFAULT_SYNC host/deep/down.h)" "1 2"

make_plain_host host 'if false; then
  WALPROBE_FUNC_O_DSYNC
  WALPROBE_CHECK
fi
WALPROBE_HEADER'
configure
is "a branch that is not taken leaves the defaults" "$status$err $(macro host DEFAULT_SYNC_METHOD_NAME)" '0 "fdatasync"'

make_plain_host host
answer_with() {
    fake_probe host "answer verdict_open_datasync $1 measured
answer sync_method $2
end"
}
answer_with fake "fdatasync default"
configure -C --with-wal-probe-dir=.
answer_with real "open_datasync measured"
configure -C --with-wal-probe-dir=.
is "a new run replaces cached verdicts" "$(macro host O_DSYNC_VERDICT) $(macro host DEFAULT_SYNC_METHOD_NAME)" 'WALPROBE_VERDICT_REAL "open_datasync"'
answer_with fake "fsync measured"
mv host moved && in_directory moved sh -c './config.status --recheck && ./config.status' >/dev/null && mv moved host
is "--recheck keeps its answers in a directory that has moved" "$(macro host DEFAULT_SYNC_METHOD_NAME)" '"open_datasync"'
configure --disable-wal-probe --with-wal-sync-method=fsync walprobe_cv_verdict_fsync=fake
has "a pin that is known to be fake warns" "$err" "fsync was found to be fake"

# presets NAME SYNC PREALLOC EXTEND ARGUMENT...: the defaults that those arguments give with nothing run.
presets() {
    presets_name=$1 presets_wanted="\"$2\" \"$3\" \"$4\""
    shift 4
    configure --disable-wal-probe "$@"
    is "$presets_name" "$(macro host 'DEFAULT_[SPE].*_NAME' | paste -s -d ' ' -)" "$presets_wanted"
}
presets "a method that is preset as bad is not the default" open_datasync write_zeros write_zeros \
    walprobe_cv_verdict_fdatasync=fake walprobe_cv_verdict_fsync=unsupported walprobe_cv_verdict_posix_fallocate=emulated
presets "unverified rules nothing out" fdatasync write_zeros posix_fallocate \
    walprobe_cv_verdict_fdatasync=unverified walprobe_cv_verdict_posix_fallocate=unverified
presets "a pin or a preset choice stands" fdatasync write_zeros posix_fallocate --with-wal-sync-method=fdatasync \
    walprobe_cv_verdict_fdatasync=fake walprobe_cv_verdict_posix_fallocate=unsupported walprobe_cv_extend_method=posix_fallocate
has "with a warning" "$err" "extend_method posix_fallocate was found to be unsupported"
presets "nor is it fast" fdatasync write_zeros posix_fallocate walprobe_cv_verdict_open_datasync=fake walprobe_cv_fast_open_datasync=yes
is "whatever is preset for that" "$(macro host HAVE_FAST_O_DSYNC)" ""

fake_probe host "answer verdict_posix_fallocate real measured
answer verdict_open_datasync real measured
answer sync_method fsync measured
answer prealloc_method posix_fallocate measured
answer extend_method posix_fallocate measured
answer fast_posix_fallocate yes measured
end"
rm -f host/config.cache
configure -C
rm host/arguments
sed -i.old 's/prealloc_method posix_fallocate/prealloc_method write_zeros/' host/reply
configure -C walprobe_cv_verdict_fdatasync=fake walprobe_cv_verdict_posix_fallocate=unsupported
is "the probe runs again, and is offered no method that is preset as bad" "$(sed 's/,open_sync[^ ]*/,.../' host/arguments)" \
    "--format=configure --sync-methods=fsync,open_datasync,... --default-sync-method=fsync --prealloc-methods=write_zeros --default-prealloc-method=write_zeros --extend-methods=write_zeros --default-extend-method=write_zeros -- ."
is "and cannot bring it back" "$(macro host POSIX_FALLOCATE_VERDICT) $(macro host DEFAULT_EXTEND_METHOD_NAME)$(macro host HAVE_FAST_POSIX_FALLOCATE)" \
    'WALPROBE_VERDICT_UNSUPPORTED "write_zeros"'

make_plain_host host 'WALPROBE_CHECK([sync-methods=open_sync,fsync prealloc-methods=posix_fallocate,sparse default-prealloc-method=posix_fallocate])
WALPROBE_HEADER'
presets "the host's own defaults give way too" fsync sparse write_zeros \
    walprobe_cv_verdict_open_sync=fake walprobe_cv_verdict_posix_fallocate=unsupported
presets "unless no other method would do" open_sync posix_fallocate posix_fallocate \
    walprobe_cv_verdict_open_sync=fake walprobe_cv_verdict_fsync=fake

# shellcheck disable=SC2016
make_plain_host host 'WALPROBE_HEADER
kilobytes=32 port_default=open_sync
WALPROBE_CHECK([choices=sync,prealloc log=postgresql sync-methods=fsync,open_sync block-size=${kilobytes}k default-sync-method=$port_default])'
rm host/arguments
fake_probe host end
configure
has "shell variables are read when configure runs" "$(cat host/arguments)" "--block-size=32k --sync-methods=fsync,open_sync --default-sync-method=open_sync --extend-method=write_zeros --tree-sync-method=hinted --write-method=buffered"
is "choices= leaves no line or default of another choice" \
    "$status $(grep '^#define WALPROBE_DEFAULT' host/config.h | cat - stdout | grep -ci 'extend\|tree\|write_method')" "0 0"
is "nor an option, and the help lists what is offered" \
    "$(in_directory host ./configure --help | tr -s ' \n' ' ' | grep -o -e '--with-[a-z-]*=METHOD[^(]*' | sed 's/=.*:/:/; s/ $//')" \
    "--with-wal-sync-method: fsync open_sync
--with-wal-prealloc-method: write_zeros posix_fallocate fallocate_zeroes sparse none recycle"
has "and the command for a server" "$(in_directory host ./configure --help)" \
    "walprobe DIR --format=site --output=FILE --choices=sync,prealloc --log=postgresql --sync-methods=fsync,open_sync"

make_plain_host host 'WALPROBE_CHECK([choices=extend default-extend-method=write_zeros]) WALPROBE_HEADER'
configure --disable-wal-probe
is "a host keeps its own way to extend a file" "$(macro host DEFAULT_EXTEND_METHOD_NAME)" '"write_zeros"'

for wrong in "WALPROBE_PREREQ([99])|99 is needed" "WALPROBE_CHECKS|WALPROBE_CHECKS"; do
    run make_plain_host host "${wrong%|*}"
    has "autoconf refuses ${wrong%|*}" "$([ "$status" -eq 0 ] || echo "$err")" "${wrong#*|}"
done
finish
