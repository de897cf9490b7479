#!/bin/sh
# The macros, their OPTIONS, and a probe that is broken.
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

make_plain_host host 'WALPROBE_CHECK([block-size=16k segment-size=1GiB workload=bulk direct
  sync-methods=open_sync,fsync prealloc-methods=write_zeros,sparse default-prealloc-method=sparse],
  [echo ACTION measured], [echo ACTION not])
WALPROBE_HEADER'
fake_probe host "answer sync_method fsync measured
answer prealloc_method \$(touch\${IFS}pwned) measured
warning \`touch pwned\` \$(touch pwned)
end"
configure --with-wal-probe-time=2s --with-wal-probe-effort=quick
is "the OPTIONS reach the probe" "$(cat host/arguments)" \
    "--format=configure --direct --block-size=16384 --segment-size=1073741824 --workload=bulk --effort=quick --max-time=2s --sync-methods=open_sync,fsync --default-prealloc-method=sparse --prealloc-methods=write_zeros,sparse -- ."
has "IF-MEASURED runs" "$out" "ACTION measured"
is "the probe's text stays text" "$status $(macro host DEFAULT_PREALLOC_METHOD_NAME)$(ls host/pwned 2>/dev/null)" '0 "sparse"'
configure --disable-wal-probe
is "with nothing run, the host's defaults hold" "$(macro host DEFAULT_SYNC_METHOD_NAME) $(macro host DEFAULT_PREALLOC_METHOD_NAME)" '"open_sync" "sparse"'
has "IF-NOT runs" "$out" "ACTION not"
configure --with-wal-sync-method=fdatasync
has "only the host's methods can be pinned" "$status $err" "valid values: open_sync fsync"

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
sed 's/WALPROBE_PROTOCOL 1/WALPROBE_PROTOCOL 10/' "$BUILD/walprobe-probe.c" >host/walprobe-probe.c
configure
has "another protocol warns" "$status $(macro host O_DSYNC_VERDICT) $err" "0 WALPROBE_VERDICT_UNVERIFIED configure: WARNING"

make_plain_host host 'WALPROBE_FUNC_O_DSYNC([echo DSYNC real], [echo DSYNC not], [echo DSYNC unknown])
WALPROBE_FUNC_POSIX_FALLOCATE([echo FALLOCATE real], [echo FALLOCATE not], [echo FALLOCATE unknown])'
rm host/arguments
fake_probe host "answer verdict_open_datasync real measured
answer verdict_posix_fallocate emulated measured
end"
configure
is "the FUNC macros run the probe once, without timing" "$(cat host/arguments)" "--format=configure --no-timing -- ."
is "and take their branches" "$(grep '^DSYNC\|^FALLOCATE' stdout | tr '\n' ' ')" "DSYNC real FALLOCATE not "
is "and define what is real" "$(grep -c 'define WALPROBE_HAVE_REAL_O_DSYNC\|undef WALPROBE_HAVE_REAL_POSIX' host/config.h)" 2
configure --disable-wal-probe
has "or IF-UNKNOWN" "$out" "DSYNC unknown"

make_plain_host host 'WALPROBE_FUNC_O_DSYNC
WALPROBE_HEADER([deep/down.h])
WALPROBE_CHECK([opt-in source=elsewhere.c])'
mv host/walprobe-probe.c host/elsewhere.c
configure
has "opt-in waits to be asked" "$out" "fdatasync (default: --enable-wal-probe was not given)"
configure --enable-wal-probe --with-wal-probe-effort=quick
is "source= and a header in a directory" "$(grep -c 'with walprobe... done' stdout) $(grep -c DEFAULT_SYNC host/deep/down.h)" "2 2"

make_plain_host host 'if false; then
  WALPROBE_FUNC_O_DSYNC
  WALPROBE_CHECK
fi
WALPROBE_HEADER'
configure
is "a branch that is not taken leaves the defaults" "$status$err $(macro host DEFAULT_SYNC_METHOD_NAME)" '0 "fdatasync"'
make_plain_host host 'WALPROBE_CHECK([sync-methods=fsync default-sync-method=open_sync])'
configure
has "a default that is not offered stops configure" "$status $err" "'open_sync'; valid values: fsync"

make_plain_host host
answer_with() {
    fake_probe host "answer verdict_open_datasync $1 measured
answer sync_method $2
end"
}
answer_with fake "fdatasync default"
configure -C
answer_with real "open_datasync measured"
configure -C
is "a new run replaces cached verdicts" "$(macro host O_DSYNC_VERDICT) $(macro host DEFAULT_SYNC_METHOD_NAME)" 'WALPROBE_VERDICT_REAL "open_datasync"'
answer_with fake "fsync measured"
mv host moved && in_directory moved sh -c './config.status --recheck && ./config.status' >/dev/null && mv moved host
is "--recheck keeps its answers in a directory that has moved" "$(macro host DEFAULT_SYNC_METHOD_NAME)" '"open_datasync"'
configure --disable-wal-probe --with-wal-sync-method=fsync walprobe_cv_verdict_fsync=fake
has "a pin that is known to be fake warns" "$err" "fsync was found to be fake"

for wrong in "WALPROBE_PREREQ([99])|99 is needed" "WALPROBE_CHECK([fast])|'fast'" "WALPROBE_CHECK([colour=red])|'colour'" \
    "WALPROBE_CHECK([workload=huge])|commit mixed bulk" "WALPROBE_CHECK([sync-methods=fsync,sink])|'sink'" \
    "WALPROBE_CHECK([block-size=8q])|not a size" "WALPROBE_CHECK([segment-size=5g])|1GiB" "WALPROBE_CHECKS|WALPROBE_CHECKS"; do
    run make_plain_host host "${wrong%|*}"
    has "autoconf refuses ${wrong%|*}" "$([ "$status" -eq 0 ] || echo "$err")" "${wrong#*|}"
done

make_plain_host host
is "the macros know the probe's methods" \
    "$(sed -n "s/^walprobe_valid_\([a-z_]*\)=.*:-'\(.*\)'}$/\1: \2/p" host/configure)" \
    "$("$walprobe" --help | sed -n 's/,//g; s/^  \([a-z_]*_method: \)/\1/p')"
finish
