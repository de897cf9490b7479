#!/bin/sh
# capture.sh DEVICE...: prints what a probe in the current directory may read about these block
# devices, all that they rest on, and the filesystems on them. Each line has three fields, with tabs between:
#
#   PATH  file    its content, with \\, \t and \n for backslash, tab and newline
#   PATH  link    its target
#   PATH  dir     (nothing)
#   PATH  st_dev  MAJOR:MINOR, for the current directory and a loop device's file
#
# A path leads through no link, and the directories above it are implied.

as_one_line() {
    sed 's/\\/\\\\/g; s/\t/\\t/g; s/$/\\n/' | tr -d '\n'
}

# show PATH...: those that are there and can be read.
show() {
    for path; do
        if [ -L "$path" ]; then
            printf '%s\tlink\t%s\n' "$path" "$(readlink "$path")"
        elif [ -d "$path" ]; then
            printf '%s\tdir\t\n' "$path"
        elif [ -r "$path" ]; then
            printf '%s\tfile\t%s\n' "$path" "$(as_one_line <"$path")"
        fi
    done
}

show_st_dev() {
    number=$(stat -c %d "$1") || return 0
    printf '%s\tst_dev\t%d:%d\n' "$1" $((number >> 8 & 0xfff)) $((number & 0xff | number >> 12 & 0xfff00))
}

# The devices next to one: its slaves, a partition's disk, and the head and paths of an NVMe namespace.
related() {
    home=$(realpath "/sys/class/block/$1")
    [ ! -e "$home/partition" ] || basename "${home%/*}"
    for other in "$home"/slaves/*; do
        [ ! -e "$other" ] || basename "$other"
    done
    case $1 in nvme*)
        for other in /sys/class/block/"${1%%[cn][0-9]*}"[cn]*; do basename "$other"; done
        ;;
    esac
}

show_device() {
    case $shown in *" $1 "*) return ;; esac
    shown="$shown$1 "
    [ -e "/sys/class/block/$1" ] || return 0
    home=$(realpath "/sys/class/block/$1")
    show "/sys/block/$1" "/sys/class/block/$1" "$home"
    [ ! -e "$home/dev" ] || show "/sys/dev/block/$(cat "$home/dev")"
    for name in dev partition stat mq slaves multipath dm/name dm/uuid md/level loop/backing_file cache_type \
        device/features queue/write_cache queue/fua queue/rotational; do
        show "$home/$name"
    done
    show "$home"/slaves/* "$home"/multipath/*
    [ ! -d "$home/device/scsi_disk" ] || show "$home/device" "$(realpath "$home/device")"/scsi_disk/*/cache_type
    [ ! -e "$home/loop/backing_file" ] || show_st_dev "$(cat "$home/loop/backing_file")"
    for next in $(related "$1"); do show_device "$next"; done
}

shown=' '
{
    show_st_dev "$PWD"
    printf '/proc/self/mountinfo\tfile\t%s\n' "$(awk '$5 == "/mnt" || $5 == "/srv"' /proc/self/mountinfo | as_one_line)"
    show /sys/fs/btrfs/*/devices/* /sys/fs/ext4/*/journal_task /proc/fs/jbd2/* /proc/fs/ext4/*/options
    for device; do show_device "$device"; done
} | sort -u
