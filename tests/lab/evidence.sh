#!/bin/sh
# Each verdict and choice rests on its own evidence, and on no accident.
. "$SRC/tests/lab/lab.sh"
need_lab_disk
need mkfs.xfs "$built/ticking"

# Every verdict, choice and origin of the report in $out.
answers() {
    json '[(.verdicts[] | .value, .flush // empty), (.choices[] | .value, .origin)] | join(" ")'
}

for type in xfs ext4; do
    clear_lab
    lab_mount $type
    for liar in data_only forget_size; do
        probe_bent PRELOAD_SYNC=$liar -- mnt --no-timing
        is "$type, $liar: a sync that leaves out metadata is fake" \
            "$(json '[.verdicts | .fdatasync, .fsync, .open_datasync, .open_sync | .value + ": " + .reason] | unique[]')" \
            "fake: it syncs the data of a growing file, but not its new size or space"
    done
done

for case in "write_and_wait fake" "forget_size fake" "failing unverified"; do
    probe_bent PRELOAD_ONLY=fdatasync PRELOAD_SYNC="${case% *}" -- mnt --no-timing
    is "fdatasync alone is bent by ${case% *}: fsync is chosen" \
        "$status $(json .verdicts.fdatasync.value) $(verdicts fsync) $(choice sync)" "0 ${case#* } real/seen fsync/measured"
    has "and a warning says so" "$(json '.warnings[]')" "fsync is used instead"
done
has "that of a failure names the error" "$(json '.warnings[]')" "Input/output error"
has "the header names the method that works" "$("$walprobe" show stdout --format=header)" 'DEFAULT_SYNC_METHOD_NAME "fsync"'
probe_bent PRELOAD_ONLY=fdatasync PRELOAD_SYNC=stub -- mnt --no-timing
is "a stub is the sandbox's doing, so the default stays" "$(verdicts fdatasync) $(choice sync)" "fake/missing fdatasync/default"
has "and the warning names the method that works" "$(json '.warnings[]')" "fsync works here"

probe_bent PRELOAD_DIRECTORY=ignore -- mnt --no-timing
is "a directory sync that does nothing" "$(sync_verdicts) $(verdicts directory_sync)" "real/seen fake"

# Commits, and so the idle periods between them, now outlast the timer's interval.
disk flush_us=2000
probe -- mnt
calm=$(answers)
is "with no timer" "$(sync_verdicts) $(verdicts directory_sync) $(choice sync) $(choice prealloc)" \
    "real/seen real fdatasync/measured write_zeros/measured"
run "$built/ticking" mnt
is "a host's 1 ms timer changes no verdict and no origin" "$status$err $(answers)" "0 $calm"

probe -- mnt --effort=thorough --sync-method=fdatasync --prealloc-method=write_zeros
has "syncfs is quicker, and the reason says why it is not chosen" \
    "$(json '.choices.tree_sync_method | select(.value != "syncfs") | .reason | sub("0[.][0-9]+"; "PART")')" \
    "syncfs takes PARTx the time, but is never chosen unasked"

hidden_overlay mnt
run "$built/ticking" merged no-timing yes
is "the timer does not spoil the search for a hidden disk" "$status$err $(sync_verdicts)" "0 real/seen"
finish
