#!/bin/sh
# What --output and --repeat do to files that exist, and what the conf format puts in force.
. "$SRC/tests/tap.sh"
need "$walprobe" jq
enter_work "$BUILD"
mkdir dir

# edited FILTER ARGUMENT...: shows the stored report, changed by a jq filter.
edited() {
    jq "$1" "$SRC/tests/fixtures/format-1.json" >edited.json
    shift
    run "$walprobe" show edited.json "$@"
}

for format in conf site; do
    echo good >advice
    edited '.verdicts.fdatasync.value = "fake"' --format=$format --output=advice
    has "$format with no advice leaves a file as it was" "$status $(cat advice) $err" "3 good walprobe: there is no advice"
    edited . --format=$format --output=advice
    is "$format with advice replaces it" "$status $(grep -c '^good' advice)" "0 0"
done
edited '.verdicts.fdatasync.value = "fake"' --format=conf --output=new
has "a new file says that there is no advice" "$status $(cat new)" "Nothing can be recommended"

# sync_setting FILTER: the line for wal_sync_method, where open_datasync has won.
sync_setting() {
    edited ".choices.sync_method.value = \"open_datasync\" | $1" --format=conf
    grep '^#*wal_sync_method' stdout
}
is "a winner is in force" "$(sync_setting .)" "wal_sync_method = open_datasync"
is "but not if it won with O_DIRECT" "$(sync_setting '.settings.direct = true')" "#wal_sync_method = open_datasync"
is "or in sparse segments" "$(sync_setting '.choices.prealloc_method += {value: "sparse", origin: "pinned"}')" \
    "#wal_sync_method = open_datasync"
edited '.choices.tree_sync_method += {value: "syncfs", reason: "it is quick"}' --format=conf
has "syncfs is offered with its reason" "$(grep -c 'it is quick' stdout) $(tail -n 1 stdout)" "1 #recovery_init_sync_method = syncfs"

for _ in 1 2 3; do "$walprobe" dir --no-timing --repeat=3 --output=batch & done
wait
is "runs that share a batch lose no report" "$(jq .format batch/* | grep -c 1) $(find batch -type f | wc -l | tr -d ' ')" "9 9"
ln -s nowhere batch/report-010.json
"$walprobe" dir --no-timing --repeat=1 --output=batch
is "a dangling link keeps its number" "$(find batch -type l) $(jq .format batch/report-011.json)" "batch/report-010.json 1"

(umask 027 && "$walprobe" show edited.json --output=fresh)
is "a new file's mode follows the umask" "$(find fresh -perm 640)" fresh
finish
