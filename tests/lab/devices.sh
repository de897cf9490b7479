#!/bin/sh
# Stacks that loop devices can make, and how the report shows them. tests/stacks/ has the others.
. "$SRC/tests/lab/lab.sh"
need_lab_disk

# Each device of the report in $out, as NAME:DEPTH:CACHE, with a ! if it is at fault.
devices() {
    json '[.system.devices[] | "\(.name):\(.depth):\(.cache)\(if .at_fault then "!" else "" end)"] | join(" ")'
}

# The drawing in the text form of the report in ./stdout, without its counts.
drawing() {
    "$walprobe" show stdout --verbose | sed -n 's/; of .*//; /`- \|\^ at fault/p'
}

# loop_on DIR: ext4 at ./top, on a loop device whose file is in DIR. Sets $upper to its name.
loop_on() {
    IMAGE_SIZE=64M make_image "$1/top.img" ext4
    mount_at top -o loop "$1/top.img"
    upper=$(basename "$(findmnt -n -o SOURCE top)")
    sync -f top
}

lab_mount ext4
lower=$(mounted_device)
loop_on mnt
probe -- top --no-timing
cp stdout sound.json
is "a loop device on another: both are listed" "$(sync_verdicts) $(devices)" "real/seen $upper:0:write back $lower:1:write back"
is "each wrote and flushed in every commit" \
    "$(json '[.system.devices[] | .commits >= 24 and .writes == .commits and .flushes == .commits] | @csv')" true,true
is "the text draws them, and blames neither" "$(drawing)" "    \`- $upper: write back
      \`- $lower: write back"

mount -o remount,nobarrier mnt
probe -- top --no-timing
is "no barriers under the loop device" "$(sync_verdicts) $(devices)" "fake/missing $upper:0:write back $lower:1:write back!"
is "the counts show where the flushes stop" "$(json '[.system.devices[] | .flushes / .commits] | @csv')" 1,0
is "the text marks the lower layer" "$(drawing)" "    \`- $upper: write back
      \`- $lower: write back
         ^ at fault: commits are not safe here"
mount -o remount,barrier mnt

force_write_through "$upper"
probe -- top --no-timing
is "forced to write through: fake, and the cache is still there" "$(sync_verdicts) $(devices)" \
    "fake/missing $upper:0:write back! $lower:1:write back"
has "the reason says what the kernel was told" "$(json .verdicts.fdatasync.reason)" "the kernel was told that $upper writes through"
is "the text marks the upper layer" "$(drawing)" "    \`- $upper: write back
       ^ at fault: commits are not safe here
      \`- $lower: write back"
cp stdout forced.json
run "$walprobe" compare sound.json forced.json
has "compare calls that a regression" "$status $out" "1 Regression: fdatasync: real (flush seen) -> fake"
clear_lab

loop_on ram
probe -- top --no-timing
is "a loop device on tmpfs" "$(verdicts fdatasync directory_sync | sed 's|/[a-z]*||') $(devices)" "fake fake $upper:0:write back tmpfs:1:memory!"
clear_lab

# The search may also adopt other disks of the machine that happen to work meanwhile.
for case in "barrier real/seen" "nobarrier fake/missing"; do
    lab_mount ext4 "${case% *}"
    lower=$(mounted_device)
    hidden_overlay mnt
    probe -- merged --no-timing
    is "an overlay on hidden ext4, ${case% *}" "$(sync_verdicts)" "${case#* }"
    has "its disk is found" "$(devices)" "$lower:0:write back"
    clear_lab
done
for sector in 512:'512 B' 4096:'4 KiB'; do
    make_image sectors.img ext4
    device=$(losetup --find --show --sector-size "${sector%:*}" sectors.img)
    on_exit "losetup -d $device"
    mount_at mnt "$device"
    run "$walprobe" mnt --log=postgresql --no-timing --format=json
    has "a log's last block is told beside sectors of ${sector#*:}" "$(json '.notes[]')" \
        "last 8 KiB, and torn writes are not judged. ${device##*/} states sectors of ${sector#*:}"
    run "$walprobe" mnt --commits=8k --no-timing --format=json
    is "but not if its commits fill their blocks" "$(json '.notes[]' | grep -c torn)" 0
    clear_lab
done
finish
