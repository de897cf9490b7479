#!/bin/sh
# Files and directories of another user: syncing a tree that holds some, and --output onto one.
. "$SRC/tests/lab/lab.sh"
need "$built/ledger"
cp "$built/ledger" "$SRC/tests/fixtures/format-1.json" bin
head -c 8192 /dev/urandom >record

# syncs NAME DIR WANTED [plain|follow]: what each method says to the unprivileged user.
syncs() {
    is "$1" "$(for method in hinted fsync_each deferred syncfs; do
        as_user "$tools/ledger" tree "$2" $method "${4-plain}" <record 2>&1 && echo fine
    done | sort -u | paste -s -d , -)" "$3"
}
denied='ledger: sync: Permission denied'

loop_mount ext4
syncs "the top of a mount, with root's lost+found" mnt fine
mkdir -m 711 mnt/parent
install -d -o 65534 mnt/parent/data
syncs "under a parent of mode 711" mnt/parent/data fine
install -m 600 record mnt/parent/data/key
install -d -m 744 mnt/parent/data/listed mnt/parent/data/listed/inner
ln -s ../../lost+found mnt/parent/data/link
syncs "with root's private file, and directories that cannot be entered" mnt/parent/data fine follow
syncs "a directory that cannot be listed may hold the caller's files" mnt "$denied"
install -m 200 -o 65534 record mnt/parent/data/own
syncs "only syncfs can sync the caller's own unreadable file" mnt/parent/data "fine,$denied"

# output FILE [WRAPPER]: replaces FILE with a report.
output() {
    run ${2-} "$walprobe" show bin/format-1.json --format=json --output="$1"
    echo "$status $(stat -c '%u:%g %a' "$1") $(jq .format "$1")"
}
install -m 640 -o 65534 -g 4242 record mnt/theirs
is "root's --output keeps owner, group and mode" "$(output mnt/theirs)" "0 65534:4242 640 1"
install -m 664 -g 65534 record mnt/parent/data/shared
is "another user's keeps what it can" "$(output mnt/parent/data/shared as_user)" "0 65534:65534 664 1"
has "and warns of the rest" "$(cat stderr)" "cannot keep its owner"

echo 'wal_sync_method = fdatasync' >advice.conf
run "$walprobe" ram --format=conf --output=advice.conf
is "a run on tmpfs leaves good settings alone" "$status $(cat advice.conf)" "3 wal_sync_method = fdatasync"
finish
