#!/bin/sh
# Threads that share a log: the example, which follows the rule for them, on a disk that fails a
# write; and extensions that do not follow it.
# shellcheck disable=SC2046
. "$SRC/tests/lab/lab.sh"
need_lab_disk
need mkfs.xfs mkfs.btrfs "$built/ledger" "$built/append-log"

IMAGE_SIZE=128M lab_mount ext4
# The log as init would make it, but with each method in turn.
for method in fdatasync open_datasync; do
    mkdir "mnt/$method"
    "$built/ledger" segment "mnt/$method/log" write_zeros
    printf %s $method | dd of="mnt/$method/log" conv=notrunc,fsync status=none
    "$built/append-log" add "mnt/$method" $(seq 7) >"$method"
    sync -f mnt
    disk fail_writes=1
    run "$built/append-log" add "mnt/$method" $(seq 101 132)
    is "$method: after one failed write, no thread acknowledges" "$status $out" "1 "
    "$built/append-log" add "mnt/$method" $(seq 201 232) >>"$method"
    is "$method: a new process commits again" "$(wc -l <"$method")" 39
done
disk cut=1
keep_survivor example
mount_survivor example ext4
for method in fdatasync open_datasync; do
    "$built/append-log" list "survivor/$method" >survivors
    is "$method: each acknowledged commit survives a cut" "$(grep -vxFf survivors "$method")" ""
done
umount survivor
clear_lab

IMAGE_SIZE=128M lab_mount ext4 nobarrier
run "$built/append-log" init mnt
has "the example is told why commits are not safe, and the cure" "$err" \
    "may lose commits: the filesystem is mounted without barriers, so the disk's cache is never flushed. Mount it without"
clear_lab

for type in ext4 xfs btrfs; do
    make_image ram/plain $type
    mount_at mnt -o loop ram/plain
    for method in write_zeros posix_fallocate; do
        is "$type: $method wipes no other thread's commit" "$("$built/ledger" crowd "mnt/$method" $method)" 0
    done
    clear_lab
done
finish
