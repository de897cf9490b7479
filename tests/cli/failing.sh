#!/bin/sh
# One call fails or is refused while the others work. The answers are the same on any storage.
. "$SRC/tests/tap.sh"
need "$walprobe" jq
[ -f "$tools/preload.so" ] || skip_all "needs preload.so"
enter_work "$BUILD"

probe_with() {
    run preloaded "$@" "$walprobe" --no-timing --format=json
}

for case in "no_space space" "failing error"; do
    probe_with PRELOAD_ALLOC="${case% *}"
    is "posix_fallocate, ${case% *}: zeros extend" "$status $(choice extend)" "0 write_zeros/measured"
    has "and a warning says why" "$(json '.warnings[] | select(startswith("posix_fallocate fails here"))')" "${case#* }"
done

probe_with PRELOAD_DIRECTORY=refuse
is "a refused directory sync is unsupported" "$status $(verdicts directory_sync)" "0 unsupported"
has "and a warning says what that costs" "$(json '.warnings[]')" "directories cannot be synced here"
probe_with
is "neither warning comes without its cause" "$status $(json '.warnings[]' | grep -c 'cannot be synced\|fails here')" "0 0"
finish
