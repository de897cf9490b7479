#!/bin/sh
# How often one disk under one --background gives the same choices.
#
#   RUNS  for each case (100)
#   RIGS  some of: ext4 xfs btrfs 8ms. The last takes many seconds a run, and is not among the defaults.
. "$SRC/tests/bench/bench.sh"
need mkfs.xfs mkfs.btrfs
IMAGE_SIZE=2G

for rig in ${RIGS:-ext4 xfs btrfs}; do
    if [ "$rig" = 8ms ]; then mount_slow_disk; else loop_mount "$rig"; fi
    for log in postgresql innodb rocksdb; do
        series "loaded-$rig-$log" "$runs" "$walprobe" --log=$log --background=50M
        jq -r '[.choices[].value] | join(" ")' "$results/loaded-$rig-$log"/*.json | sort | uniq -c | sort -rn >answers
        sed 's/^ */# /' answers
        read -r same _ <answers
        target "$log on $rig: the same choices in $same of $runs runs" "$same >= 0.95 * $runs"
    done
    clear_lab
done
finish
