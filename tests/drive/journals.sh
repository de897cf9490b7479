#!/bin/sh
# Devices that keep a journal of their own leave some disks written and not flushed. Do their commits survive?
# Each is built on modelled drives with FUA, whose power is cut just after the last commit.
. "$SRC/tests/lab/lab.sh"
extra_modules='dm-integrity raid456'
. "$SRC/tests/drive/machine.sh"
need dmsetup mdadm

# shellcheck disable=SC2016
in_guest '. "$SRC/tests/drive/guest/journals.sh"'
for stack in integrity raid5-write-through; do
    is "$stack: no commit is lost" "$(said "$stack, lost" | paste -s -d ' ' -)" "0 0"
done
check "the cuts lose commits that were not synced" test "$(said "integrity, lost without a sync")" -gt 0
# A RAID 5 whose journal writes back gets its flushes, yet has come back damaged. Its losses are only shown.
for stack in integrity raid5-write-through raid5-write-back; do
    is "$stack: no sync is real or fake" "$(said "$stack, verdicts")" unverified
done
finish
