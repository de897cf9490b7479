#!/bin/sh
# Holds each verdict against what survives a power cut. A cell has the verdict, and how many of 80 commits were lost.
# The table goes to the build directory, and must be that of power-cuts.table here.
. "$SRC/tests/lab/lab.sh"
need_lab_disk
need mkfs.xfs mkfs.btrfs eatmydata "$built/ledger"

syncs='fdatasync fsync open_datasync open_sync'
preallocs='write_zeros posix_fallocate fallocate_zeroes sparse'
table=$work/table

heading() {
    printf '\n| %s | fdatasync | fsync | open_datasync | open_sync |\n|---|---|---|---|---|\n' "$1" >>"$table"
}

# cut_cells NAME DIR STORED [WRAPPER]...: commits in DIR, whose files lie in STORED on the disk.
# Leaves "VERDICT/FLUSH:LOST" for each sync method in $cells.
cut_cells() {
    name=$1 dir=$2 stored=$3
    shift 3
    probe "$@" -- "$dir" --no-timing
    # Commits are made as root, which alone may reach the disk's switch.
    for sync in $syncs; do
        for prealloc in $preallocs; do
            in_directory "$dir" "$@" "$built/ledger" commit "$work/fuse/control" "$sync-$prealloc" "$sync" "$prealloc" ||
                fail "$name: committing with $sync and $prealloc" "ledger failed"
            keep_survivor "$sync-$prealloc"
            [ -z "${lying_disk-}" ] || disk cut=1
        done
    done
    clear_lab
    cells='' row="| $name |"
    for sync in $syncs; do
        lost=0
        for prealloc in $preallocs; do
            # What cannot be mounted has lost everything.
            mount_survivor "$sync-$prealloc" "$lab_type" 2>/dev/null
            lost=$((lost + $("$built/ledger" lost "survivor/$stored/$sync-$prealloc")))
            umount survivor 2>/dev/null
            rm "ram/$sync-$prealloc"
        done
        cells="$cells $(verdicts "$sync"):$lost"
        row="$row $(verdicts "$sync" | sed 's|/seen||; s|^fake/.*|fake|; s|/\(.*\)| (\1)|'), $lost lost |"
    done
    echo "$row" >>"$table"
}

# expect CELL-PATTERN [PATTERN-FOR-THE-OPEN-FLAGS]
expect() {
    if echo "$cells" | grep -Eqx "( $1){2}( ${2:-$1}){2}"; then
        pass "$name"
    else
        fail "$name" "$cells"
    fi
}
durable='real/seen:0'
lossy='fake/[a-z]+:[1-9][0-9]*'

# plain NAME PATTERN LAB-MOUNT-ARGUMENT...
plain() {
    plain_name=$1 plain_pattern=$2
    shift 2
    lab_mount "$@"
    cut_cells "$plain_name" mnt .
    expect "$plain_pattern"
}

# mount_overlay UPPER-ROOT [OPTION]
mount_overlay() {
    mkdir -p lower mnt/upper mnt/work
    mount_at merged -t overlay -o "lowerdir=$work/lower,upperdir=$1/upper,workdir=$1/work${2:+,$2}" overlay
    sync -f mnt
}

heading "environment"
plain "ext4" "$durable" ext4
plain "ext4, data=journal" "$durable" ext4 data=journal
plain "ext4, no journal" "$durable" ext4 rw -O ^has_journal
plain "ext4, nobarrier" "$lossy" ext4 nobarrier
plain "ext3" "$durable" ext3
plain "XFS" "$durable" xfs
plain "btrfs" "$durable" btrfs
plain "btrfs, nodatacow" "$durable" btrfs nodatacow
plain "btrfs, nobarrier" "$lossy" btrfs nobarrier

lab_mount ext4
mount_overlay "$work/mnt"
cut_cells "overlay on ext4" merged upper
expect "$durable"

lab_mount ext4
mount_overlay "$work/mnt" volatile
cut_cells "overlay, volatile" merged upper
expect "$lossy" 'fake/[a-z]+:[0-9]+'

lab_mount ext4 nobarrier
mount_overlay "$work/mnt"
cut_cells "overlay on ext4, nobarrier" merged upper
expect "$lossy"

lab_mount ext4
cut_cells "eatmydata" mnt . eatmydata
expect "$lossy"

lab_mount ext4
cut_cells "seccomp answers syncs with success" mnt . "$tools/sandbox" succeed fsync,fdatasync,sync,syncfs,msync
expect "$lossy" "$durable"

# As in a container: the upper layer's path means nothing where the probe runs.
lab_mount ext4 nobarrier
ln -s mnt outside
mount_overlay "$work/outside"
rm outside
cut_cells "overlay on ext4, nobarrier, upper layer out of sight" merged upper
expect "$lossy"

heading "beyond the probe"
lab_mount ext4
disk cut=1
lying_disk=yes
cut_cells "a disk that lies about flushes" mnt .
lying_disk=
expect 'real/seen:80'

cp "$table" "$BUILD/power-cuts.table"
is "the table is the published one" "$(grep '^|' "$table")" "$(cat "$SRC/tests/lab/power-cuts.table")"
finish
