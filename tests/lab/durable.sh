#!/bin/sh
# Success means durable. Runs every method of the library, and the command's output, on the lab
# disk, and mounts all that a power cut could have left on the way and after success.
# Mounting is mostly waiting, so the filesystems are tested side by side, each on a disk of its own.
. "$SRC/tests/lab/lab.sh"
need_lab_disk
need mkfs.xfs mkfs.btrfs "$built/ledger" "$built/netfs" "$built/api"
cp "$built/ledger" "$SRC/tests/fixtures/format-1.json" bin
ledger=$tools/ledger

syncs='fdatasync fsync open_datasync open_sync'
preallocs='write_zeros posix_fallocate fallocate_zeroes sparse'
trees='hinted fsync_each deferred syncfs'

# What the files hold before and after.
head -c 8192 /dev/urandom >record
head -c 5000 record >short
cp short extended && truncate -s 300000 extended
truncate -s 300000 zeros
cp record overwritten && truncate -s 300000 overwritten
"$walprobe" show "$tools/format-1.json" --format=json >report

# A job is KIND:WORD:..., and works in a directory of that name, where "old" is already durable.
# do_KIND DIR WORD... does it. done_KIND DIR must hold after success, and sound_KIND DIR at any time.

do_segment() { $through "$ledger" segment "$1/new" "$2"; }
done_segment() { cmp -s zeros "$1/new"; }
sound_segment() { [ ! -e "$1/new" ] || done_segment "$1"; }

# In a directory that its user can write to but not read, and so cannot sync.
do_blind() { as_user "$ledger" segment "$1/new" "$2"; }
done_blind() { done_segment "$1"; }
sound_blind() { sound_segment "$1"; }

# Another caller finds the segment and commits to it, and then its maker's directory sync fails.
do_rival() {
    rival="! $ledger segment $1/new sparse && $ledger overwrite $1/new fdatasync buffered <record"
    ! "$ledger" at-sync 2 "$rival; false" segment "$1/new" write_zeros 2>/dev/null
}
done_rival() { cmp -s overwritten "$1/new"; }
sound_rival() { [ ! -e "$1/new" ] || cmp -s -i 8192 zeros "$1/new"; }

# Of three makers at once, only the last is killed. The next one has to look past two free numbers.
do_drafts() {
    third="$ledger at-sync 1 'kill -9 \\\$PPID' segment $1/third sparse; test -e $1/.walprobe-draft-2"
    "$ledger" at-sync 1 "$ledger at-sync 1 \"$third\" segment $1/second sparse" \
        segment "$1/first" sparse 2>/dev/null && do_segment "$1" sparse
}
done_drafts() { done_segment "$1" && [ -z "$(find "$1" -name '.walprobe*')" ]; }
sound_drafts() { sound_segment "$1"; }

# Within its directory, or into another. Without a journal, a cut on the way can leave both names.
do_recycle() { "$ledger" recycle "$1/old" "$1/$2/new"; }
has_one_name() { [ -d "$1" ] && [ "$(find "$1" -type f | wc -l)" -eq 1 ] && cmp -s short "$(find "$1" -type f)"; }
done_recycle() { [ ! -e "$1/old" ] && has_one_name "$1"; }
sound_recycle() { [ -n "$repair" ] || has_one_name "$1"; }

do_extend() { $through "$ledger" extend "$1/old" "$2" "$3" "$4"; }
done_extend() { cmp -s extended "$1/old"; }
sound_extend() {
    cmp -s -n 5000 short "$1/old" && cmp -s -n "$(stat -c %s "$1/old")" extended "$1/old"
}

do_overwrite() { "$ledger" overwrite "$1/old" "$2" "$3" <record; }
done_overwrite() { cmp -s overwritten "$1/old"; }
sound_overwrite() { cmp -s -i 8192 zeros "$1/old"; }

do_tree() {
    mkdir -p "$1/tree/inner" && "$ledger" tree "$1/tree" "$2" "$3" "$1/tree/a" "$1/tree/inner/b" <record
}
done_tree() { cmp -s record "$1/tree/a" && cmp -s record "$1/tree/inner/b"; }
sound_tree() { cmp -s short "$1/old"; }

# Both files get new names after the walk has listed one of them, in their directories or across them.
do_renamed() {
    case $3 in
    within) moves='mv a moved && mv inner other && mv other/b other/moved' ;;
    across) moves='mv a inner/moved && mv inner/b moved' ;;
    esac
    mkdir -p "$1/tree/inner" && "$ledger" at-sync 1 "cd $1/tree && $moves" \
        tree "$1/tree" "$2" plain "$1/tree/a" "$1/tree/inner/b" <record
}
done_renamed() { cmp -s record "$1/tree/moved" && cmp -s record "$1"/tree/*/moved; }
sound_renamed() { sound_tree "$1"; }

# So many that their inodes do not all share a block with the directory's. The long link has a block.
long_target=$(printf '/%0200d' 0)
do_links() {
    mkdir "$1/tree" && seq -f /absent/%g 40 | xargs ln -s -t "$1/tree" &&
        ln -s "$long_target" "$1/tree/long" && mkfifo "$1/tree/fifo" &&
        "$ledger" tree "$1/tree" "$2" "$3" <record
}
done_links() {
    [ "$(find "$1/tree" -lname '/absent/*' | wc -l)" -eq 40 ] && [ -p "$1/tree/fifo" ] &&
        [ "$(readlink "$1/tree/long")" = "$long_target" ]
}
sound_links() { sound_tree "$1"; }

# The tree's "wal" is another filesystem, mounted there or at the end of a link.
do_mounts() {
    mkdir "second/${1##*/}" || return
    if [ "$3" = follow ]; then
        ln -s "../../second/${1##*/}" "$1/wal"
    else
        mkdir "$1/wal" && mount --bind "second/${1##*/}" "$1/wal" && on_exit "umount $1/wal"
    fi
    "$ledger" tree "$1" "$2" "$3" "$1/a" "$1/wal/b" <record
}
done_mounts() { cmp -s record "$1/a" && cmp -s record "second/${1##*/}/b"; }
sound_mounts() { sound_tree "$1"; }

do_output() { $through "$walprobe" show "$tools/format-1.json" --format=json --output="$1/old"; }
done_output() { cmp -s report "$1/old"; }
# Without a journal, the old file may be freed on the disk before its name passes to the new one.
is_between_files() { [ -n "$repair" ] && [ "${LAB_TEAR:-0}" != 0 ] && [ ! -e "$1/old" ]; }
sound_output() { cmp -s short "$1/old" || done_output "$1" || is_between_files "$1"; }

do_repeat() { "$walprobe" ram/ --no-timing --repeat=1 --output="$1/batch"; }
done_repeat() { [ "$(jq .format "$1/batch/report-001.json" 2>&1)" = 1 ]; }
sound_repeat() { [ ! -e "$1/batch/report-001.json" ] || done_repeat "$1"; }

every_job='recycle:. recycle:wal output repeat blind:write_zeros overwrite:open_datasync:forgetful overwrite:open_sync:forgetful'
one_of_each_kind='output repeat blind:write_zeros segment:write_zeros tree:hinted:plain tree:syncfs:plain
    recycle:. overwrite:open_sync:forgetful extend:posix_fallocate:open_sync:direct'
link_job=links:hinted:plain
races='rival drafts renamed:hinted:within renamed:fsync_each:across'
for method in $preallocs; do every_job="$every_job segment:$method"; done
for method in $trees; do
    every_job="$every_job tree:$method:plain tree:$method:noted"
    link_jobs="${link_jobs-} links:$method:plain links:$method:follow"
    mount_jobs="${mount_jobs-} mounts:$method:plain mounts:$method:noted mounts:$method:follow"
done
for sync in $syncs; do
    every_job="$every_job overwrite:$sync:buffered overwrite:$sync:direct"
    for method in posix_fallocate write_zeros; do
        every_job="$every_job extend:$method:$sync:append extend:$method:$sync:direct"
    done
done

# prepare DIR KIND
prepare() {
    mkdir "$1"
    if [ "$2" = overwrite ]; then cp --sparse=never zeros "$1/old"; else cp short "$1/old"; fi
    [ "$2" != recycle ] || { mkdir "$1/wal" && sync "$1/wal"; } 2>/dev/null
    [ "$2" != blind ] || chmod 333 "$1"
    sync "$1/old" "$1" "$1/.." 2>/dev/null || sync -f mnt
}

# do_job DIR JOB
do_job() {
    IFS=: read -r kind word1 word2 word3 <<END
$2
END
    "do_$kind" "$1" "$word1" "$word2" "$word3"
}

# note NAME GOT WANTED: a result, which the main shell reports at the end.
note() {
    echo "$1|$2|$3" >>results
}

# boot IMAGE: mounts what a cut left at ./survivor, and any second filesystem at ./second.
boot() {
    [ -z "$repair" ] || e2fsck -fy "$1" >/dev/null 2>&1
    mount -t "$lab_type" -o "loop$first_part" "$1" survivor &&
        { [ -z "$first_part" ] || mount -t ext4 -o loop,offset=384M "$1" second; }
}

# cut_jobs JOB...: does each in $top, and keeps the disk as ram/JOB.N after each flush.
cut_jobs() {
    fallocate --dig-holes ram/platter
    # ext4 has one checksum over the 1 KiB of its superblock. If that is torn, it mounts only after e2fsck.
    [ "$lab_type" != ext4 ] || disk sector=1024
    for job; do
        prepare "$top/$job" "${job%%:*}"
        disk keep=100
        do_job "$top/$job" "$job" || note "$job succeeds" no yes
        disk keep=0
        [ -e ram/platter.100 ] || cp --sparse=always ram/platter ram/platter.100
        for image in ram/platter.*; do mv "$image" "ram/$job.${image##*.}"; done
    done
}

# judge_jobs JOB...: each must be done in its last image, and sound in the others. Sets $wrong to
# those that are not, and $cuts to the number of images.
judge_jobs() {
    wrong='' cuts=0
    for job; do
        for image in "ram/$job".*; do
            if [ -e "ram/$job.$((${image##*.} + 1))" ]; then state=sound; else state='done'; fi
            { boot "$image" && "${state}_${job%%:*}" "survivor/$stored/$job"; } || wrong="$wrong $job($state)"
            umount survivor ${first_part:+second}
            rm "$image"
            cuts=$((cuts + 1))
        done
    done
}

# kill_jobs JOB...: kills each at every system call in turn. Another program then syncs the job's
# directory, which commits whatever names are in it. Keeps the disk as ram/killed.
kill_jobs() {
    wrong='' kills=0
    mkdir "$top/killed" && sync "$top"
    for job; do
        call=0
        while dir=$top/killed/$job:$((call += 1)) && prepare "$dir" "${job%%:*}" &&
            through="$ledger kill-at $call $dir" && do_job "$dir" "$job"; do
            "sound_${job%%:*}" "$dir" || wrong="$wrong $dir"
            sync "$dir"
            kills=$((kills + 1))
        done
        { [ $call -gt 5 ] && "done_${job%%:*}" "$dir"; } || wrong="$wrong $dir(unfinished)"
    done
    through=''
    keep_survivor killed
}

judge_killed() {
    boot ram/killed || wrong="$wrong unmountable"
    for dir in "survivor/$stored"/killed/*; do
        job=${dir##*/}
        "sound_${job%%:*}" "$dir" || wrong="$wrong $dir"
    done
    umount survivor
}

retry_killed() {
    for dir in "$top"/killed/segment:*; do
        [ -e "$dir/new" ] || do_job "$dir" segment:sparse || echo "$dir failed"
    done
    find "$top"/killed/segment:* -name '.walprobe*' -links 1
}

# least_flushes COMMAND: the least of three tries, since a timer may commit the journal too.
least_flushes() {
    for try in 1 2 3; do
        prepare "$top/$1$try" segment
        disk flushes=0
        "$1" "$top/$1$try" write_zeros
        sed -n 's/^flushes=//p' fuse/control
    done | sort -n | head -n 1
}

# The least that a durable new file takes, with no care for what a crash leaves.
create_in_place() {
    dd if=zeros of="$1/new" bs=256k conv=fsync status=none && sync "$1"
}

# The lab disk has no FUA, so a journal flushes it both before and after its commit record.
commit_a_name() {
    : >"$1/new" && sync "$1"
}

# The jobs are words without blanks.
# shellcheck disable=SC2086
matrix() {
    every_job="$every_job $races $link_job"
    cut_jobs $every_job
    ours=$(least_flushes do_segment) plain=$(least_flushes create_in_place) commit=$(least_flushes commit_a_name)
    note "a segment takes $ours flushes: at most $plain as in place, and $commit for one more commit" \
        $((ours <= plain + commit && commit <= 2)) 1
    kill_jobs segment:write_zeros segment:posix_fallocate output
    note "after a kill, a second try succeeds and leaves no draft" "$(retry_killed | head -n 1)" ""
    clear_lab
    judge_killed
    note "killed at each of $kills system calls, then cut" "$wrong" ""
    judge_jobs $every_job
    note "$cuts cuts, on the way and after success" "$wrong" ""
}

# serve QUIRK: shows ./mnt through FUSE at ./served.
serve() {
    mkdir served
    "$built/netfs" mnt served "$1" &
    on_exit "umount served; wait $!"
    wait_for mountpoint served
    top=served
}

# few_cuts JOB...
few_cuts() {
    cut_jobs "$@"
    clear_lab
    judge_jobs "$@"
    note "$cuts cuts" "$wrong" ""
}

on_ext4() { IMAGE_SIZE=128M lab_mount ext4 && matrix; }
on_xfs() { lab_mount xfs && matrix; }
on_btrfs() { lab_mount btrfs && matrix; }
# This FUSE server makes no links.
on_fuse() { link_job='' && IMAGE_SIZE=128M lab_mount ext4 && serve none && matrix; }

on_overlay() {
    IMAGE_SIZE=128M lab_mount ext4
    mkdir lower mnt/upper mnt/work
    mount_at merged -t overlay -o lowerdir=lower,upperdir=mnt/upper,workdir=mnt/work overlay
    sync -f mnt
    top=merged stored=upper
    matrix
}

# XFS and ext4 side by side on the one disk.
# shellcheck disable=SC2086
on_two_filesystems() {
    first_part=,sizelimit=384M
    lab_mount xfs "rw$first_part" -d size=320m
    IMAGE_SIZE=128M make_image ram/second ext4
    dd if=ram/second of=fuse/disk bs=64k seek=$((384 * 16)) conv=notrunc,sparse,fsync status=none
    mount_at second -t ext4 -o loop,offset=384M fuse/disk
    few_cuts $mount_jobs
}

# shellcheck disable=SC2086
on_ext3() { IMAGE_SIZE=128M lab_mount ext3 && few_cuts $one_of_each_kind; }

# shellcheck disable=SC2086
on_ext4_without_journal() {
    repair=yes
    IMAGE_SIZE=128M lab_mount ext4 rw -O ^has_journal
    few_cuts $one_of_each_kind recycle:wal $link_jobs $races
}

on_fuse_without_directory_sync() {
    IMAGE_SIZE=128M lab_mount ext4
    serve no_directory_sync
    few_cuts output recycle:. segment:write_zeros tree:hinted:plain tree:syncfs:plain
}

# This shows that the jobs can fail.
# shellcheck disable=SC2086
on_ext4_without_barriers() {
    IMAGE_SIZE=128M lab_mount ext4 nobarrier
    cut_jobs $one_of_each_kind
    clear_lab
    judge_jobs $one_of_each_kind
    note "every job is lost" "$wrong" "$(printf ' %s(done)' $one_of_each_kind)"
}

on_a_failing_disk() {
    for job in $one_of_each_kind tree:fsync_each:noted tree:deferred:plain; do
        IMAGE_SIZE=128M lab_mount ext4
        prepare "mnt/$job" "${job%%:*}"
        disk fail_writes=1000000
        do_job "mnt/$job" "$job" 2>/dev/null && wrong="$wrong $job"
        clear_lab
    done
    note "every job fails" "$wrong" ""
}

# Here the probe has devices to find and races to run, whatever is under the build directory.
on_a_small_stack() {
    loop_mount btrfs
    in_directory mnt "$built/api" >api.log 2>&1
    status=$?
    note "the library's tests pass, with $(sed -n 's/^# \(.* of stack\)/\1/p' api.log)" $status 0
}

# in_own_lab PLACE: runs on_PLACE in a directory of that name. It is meant for a subshell.
in_own_lab() {
    undo='' background='' top=mnt stored=. repair='' first_part='' through='' wrong=''
    trap clear_lab EXIT
    trap 'exit 1' TERM
    mkdir "$1" "ram/$1" "$1/survivor" "$1/second" && cd "$1" || exit
    ln -s "../ram/$1" ram && ln -s ../record ../short ../extended ../zeros ../overwritten ../report .
    "on_$1" && : >finished
}

places='btrfs fuse overlay ext4 xfs two_filesystems ext3 ext4_without_journal fuse_without_directory_sync
    ext4_without_barriers a_failing_disk a_small_stack'
for place in $places; do in_background in_own_lab "$place"; done
wait
background=
for place in $places; do
    [ -e "$place/finished" ] || echo "the tests finish|no|yes" >>"$place/results"
    while IFS='|' read -r name got wanted; do
        is "$(echo "$place" | tr _ ' '): $name" "$got" "$wanted"
    done <"$place/results"
done
finish
