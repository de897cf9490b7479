#!/bin/sh
# Verdicts and choices on real filesystems, and through configure.
. "$SRC/tests/lab/lab.sh"
. "$SRC/tests/hosts/host.sh"
need_lab_disk
need mkfs.xfs mkfs.btrfs eatmydata autoreconf
make_plain_host host

# configure_on DIR [WRAPPER]...
configure_on() {
    probed=$work/$1
    shift
    run in_directory host "$@" ./configure --with-wal-probe-dir="$probed"
}

for type in ext4 xfs; do
    loop_mount $type
    before=$(ls -A mnt)
    probe -- mnt
    is "$type: the syncs are real" "$(sync_verdicts)" real/seen
    is "$type: posix_fallocate is real" "$(verdicts posix_fallocate)" real
    is "$type: the choices" "$(choice sync) $(choice prealloc) $(choice extend)" \
        "fdatasync/measured write_zeros/measured posix_fallocate/measured"
    is "$type: the report names the place" "$(json '.system | .filesystem + ", " + .write_cache')" "$type, write back"
    is "$type: a flush for each commit, or each write" \
        "$(json '[.timings[] | select(.workload == "bulk" and (.method | test("datasync"))) | .flushes_per_commit] | @csv')" 1,32
    configure_on mnt
    has "$type: configure measures" "$out" "which sync_method to use... fdatasync (measured)"
    has "$type: config.log has the evidence" "$(cat host/config.log)" "pages dirtied anew"
    is "$type: configure's header is the command's" "$(cat host/walprobe_config.h)" "$("$walprobe" mnt --format=header)"
    is "$type: nothing is left" "$(ls -A mnt)" "$before"
    clear_lab
done

loop_mount ext3
configure_on mnt
is "ext3: the header says that posix_fallocate is emulated" \
    "$(macro host POSIX_FALLOCATE_VERDICT) $(macro host HAVE_REAL_POSIX_FALLOCATE) $(macro host DEFAULT_EXTEND_METHOD)" \
    "WALPROBE_VERDICT_EMULATED  WALPROBE_EXTEND_WRITE_ZEROS"
clear_lab

loop_mount btrfs compress=zstd
probe -- mnt --no-timing
is "btrfs, compressed: zeros extend" "$(sync_verdicts) $(choice extend)" "real/seen write_zeros/measured"
clear_lab
loop_mount btrfs
btrfs -q subvolume create mnt/sub && chmod 777 mnt/sub
probe -- mnt/sub --no-timing
is "btrfs, a plain subvolume" "$(sync_verdicts) $(choice extend)" "real/seen posix_fallocate/default"
has "btrfs: the text report warns of what copy-on-write does to space" \
    "$("$walprobe" mnt/sub --no-timing | tr -s '\n ' '  ')" "copy-on-write. Zeros reserve no space for later commits"
mkdir -m 777 mnt/in-place && chattr +C mnt/in-place
probe -- mnt/in-place --no-timing
is "btrfs: but not where that is switched off" "$(sync_verdicts) $(json '.notes | length')" "real/seen 0"
chattr +c mnt/sub
probe -- mnt/sub --no-timing
is "btrfs, a compressed directory" "$(choice extend)" "write_zeros/measured"
clear_lab

loop_mount ext4
mkdir -m 1777 ram/dir
for case in "ram/dir env" "mnt eatmydata"; do
    dir=${case% *} wrapper=${case#* }
    probe "$wrapper" -- "$dir"
    is "$case: fake, the defaults, one warning" \
        "$status $(json '[.verdicts[]] | .[0:4] | map(.value) | unique | @tsv') $(choice sync) $(choice prealloc) $(json '.warnings | length')" \
        "0 fake fdatasync/default write_zeros/default 1"
    configure_on "$dir" "$wrapper"
    is "$case: configure succeeds, with one warning" \
        "$status $(grep -c WARNING stderr) $(macro host O_DSYNC_VERDICT) $(macro host DEFAULT_SYNC_METHOD_NAME)" \
        '0 1 WALPROBE_VERDICT_FAKE "fdatasync"'
    run "$wrapper" "$walprobe" "$dir" --format=site
    is "$case: the site file is only a comment" "$status$(grep -v '^#' stdout)" 3
done

for place in mnt ram; do
    cp -R host $place/reproduced
    in_directory $place/reproduced env SOURCE_DATE_EPOCH=1 ./configure >/dev/null
done
is "SOURCE_DATE_EPOCH: the same header on ext4 and on tmpfs" \
    "$(macro ram/reproduced O_DSYNC_VERDICT)$(cmp mnt/reproduced/walprobe_config.h ram/reproduced/walprobe_config.h)" WALPROBE_VERDICT_UNVERIFIED

# Only single commits count: on busy processors, 32 writes with O_DSYNC can take longer than the delay.
clear_lab
lab_mount ext4
cp -R host mnt/host
run in_directory mnt/host preloaded PRELOAD_DELAY=30000 ./configure --with-wal-workload=commit
is "slow fsync and fdatasync: the header names open_datasync" \
    "$(macro mnt/host DEFAULT_SYNC_METHOD_NAME) $(macro mnt/host HAVE_FAST_O_DSYNC)" '"open_datasync" 1'
has "and configure says where it measured that" "$out" "sync_method was measured in the build directory, which is ext4"
run in_directory mnt/host ./config.status --recheck
run in_directory mnt/host ./config.status
is "--recheck keeps it, though the disk is now quick" "$(macro mnt/host DEFAULT_SYNC_METHOD_NAME)" '"open_datasync"'
finish
