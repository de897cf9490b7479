#!/bin/sh
# Network filesystems, for which tests/tools/netfs.c stands in. Their syncs cannot be verified, but
# all else that is learnt there still counts.
. "$SRC/tests/lab/lab.sh"
need_lab_disk
need "$built/netfs"

# serve QUIRK: ./mnt, at ./QUIRK.
serve() {
    mkdir "$1"
    "$built/netfs" mnt "$1" "$1" &
    on_exit "umount $1; wait $!"
    wait_for mountpoint "$1"
}

all_verdicts() {
    json '[.verdicts[].value] | join(" ")'
}

lab_mount ext4
for quirk in none no_fallocate no_directory_sync cached_attributes; do serve $quirk; done

probe -- none --no-timing
sound=$(all_verdicts)
is "nothing is called real" "$status $(sync_verdicts) $(verdicts posix_fallocate directory_sync)" \
    "0 unverified/unobserved unverified unverified"
probe -- cached_attributes --no-timing
is "attributes that the client has cached change no verdict" "$(all_verdicts)" "$sound"
probe_bent PRELOAD_ALLOC=truncate -- cached_attributes --no-timing
is "and space that is not reserved is still found out" "$(verdicts posix_fallocate)" fake

probe -- no_fallocate --no-timing
is "no fallocate: zeros extend" "$(verdicts fdatasync posix_fallocate) $(choice extend)" \
    "unverified/unobserved emulated write_zeros/measured"
has "in the header too" "$("$walprobe" show stdout --format=header)" "DEFAULT_EXTEND_METHOD WALPROBE_EXTEND_WRITE_ZEROS"
has "and for the server" "$("$walprobe" show stdout --format=conf)" "file_extend_method = write_zeros"

probe -- no_directory_sync --no-timing
is "a directory cannot be synced" "$(verdicts directory_sync) $(json '.warnings[]' | grep -c 'directories cannot be synced')" "unsupported 1"

probe_bent PRELOAD_DELAY=20000 -- none --workload=commit --effort=quick --prealloc-method=write_zeros
has "a faster method changes no default" "$(choice sync) $(json .choices.sync_method.reason)" \
    "fdatasync/default the syncs are unverified, so timing changes nothing; open_"

for flush_us in 500 20000; do
    disk flush_us=$flush_us
    probe -- none --workload=commit --sync-methods=fdatasync,fsync --prealloc-method=write_zeros
    cp stdout $flush_us.json
done
is "syncs are timed, and labelled unverified" "$(json '[.timings[] | .unverified] | unique | @csv')" true
has "in the text too" "$("$walprobe" show stdout | tr -s '\n ' '  ')" "unverified syncs"
run "$walprobe" compare 500.json 20000.json
has "compare finds a slower server" "$status $out" "1 Regression: "
# The race's times show it on quiet processors, and the quickest commit on contended ones.
run "$walprobe" compare 500.json 20000.json --format=json
is "by its timings" "$(json 'any(.speed[], .costs[]; .result == "regression" and .unverified)')" true
disk flush_us=0
run "$walprobe" sweep none --effort=quick --format=json --sync-methods=fdatasync
is "a sweep works there" "$status $(json '[.timings[].method] | unique | join(" ")')" "0 fdatasync unsynced"
finish
