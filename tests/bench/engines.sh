#!/bin/sh
# Is the choice right? Runs real engines with every setting that they have for their logs, and holds
# walprobe's choice against the best one. Each engine is a file in engines/.
#
#   apt-get install mariadb-server redis-server sqlite3 postgresql-common
#   micromamba create -p PREFIX -c conda-forge postgresql=18 rocksdb=11.8
#   make bench BENCHES=engines PG_BIN=PREFIX/bin ROCKSDB_PREFIX=PREFIX
#   make bench BENCHES=engines ENGINES=rocksdb ROCKSDB_PREFIX=PREFIX     # needs no other engine
#
# (postgresql-common makes the user "postgres".) The servers listen on Unix sockets only.
#
#   STEPS    measure: run the engines; choose: ask walprobe; table: judge what those two have kept
#   ENGINES  postgresql innodb rocksdb sqlite-wal redis-aof regression-2010
#   RIGS     ext4 xfs btrfs 8ms memory; in memory only the default runs, to show the engine's own time
#   RUNS     rounds for each case; by default as many as let the whole benchmark end in 15 minutes
#
# By default all steps, engines and rigs run. A case replaces only its own files in
# bench-results/engines/, where the table goes too.
. "$SRC/tests/bench/bench.sh"
kept=$results/engines
mkdir -p "$kept"
# walprobe takes at most half of the free space, and on btrfs every rewrite takes more.
IMAGE_SIZE=2G

# An engine's file sets these, and may change $rigs and $probe_options:
#
#   settings         its settings, the default first, as SYNC+PREALLOC+WRITE in walprobe's words. A
#                    "-" is what it cannot set; a fourth part is a variant that walprobe has no word for.
#   time_commits N   commits N times with $sync, $prealloc, $write and $variant, with the log under
#                    ./mnt and its other files under ram/case, and sets $rate to the commits a second.
#                    It starts what server it needs, and leaves it to clear_lab.
load_engine() {
    rigs="ext4 xfs btrfs 8ms memory" probe_options=--log=$1 settings=
    # shellcheck source=/dev/null
    . "$SRC/tests/bench/engines/$1.sh"
}

mount_rig() {
    case $1 in
    8ms) mount_slow_disk ;;
    memory) mount_at mnt -t tmpfs memory ;;
    *) loop_mount "$1" ;;
    esac
    mkdir -m 1777 ram/case
    on_exit "rm -rf ram/case"
}

# try_setting SETTING COMMITS
try_setting() {
    # shellcheck disable=SC2034
    IFS=+ read -r sync prealloc write variant <<END
$1
END
    rate=
    time_commits "$2" >>engine.log 2>&1
    case $rate in
    [0-9]*) ;;
    *) fail "$engine on $rig runs with $1" "$(cat engine.log)" && return 1 ;;
    esac
}

# Is there time for round number $round? Each case gets 6 seconds, and 3 more for each setting.
has_time() {
    if [ -n "${RUNS-}" ]; then
        [ "$round" -le "$RUNS" ]
    elif [ "$round" -gt 3 ]; then
        [ "$rig" != memory ] && [ "$round" -le 30 ] &&
            [ $((($(date +%s) - began) * round / (round - 1))) -le $((6 + 3 * $(echo "$tried" | wc -w))) ]
    fi
}

# Keeps a line for each run: rig, engine, default setting, round, setting, commits a second.
measure() {
    default=${settings%%[[:space:]]*} tried=$settings round=1
    [ "$rig" != memory ] || tried=$default
    : >engine.log
    : >rounds
    # Not counted: it starts the servers and fills their caches.
    for setting in $tried; do try_setting "$setting" 5 || return; done
    sync -f mnt
    # Every run makes as many commits as the default does in a quarter of a second.
    try_setting "$default" 40 || return
    commits=$(awk "BEGIN { n = int($rate / 4); print (n < 20 ? 20 : n > 800 ? 800 : n) }")
    began=$(date +%s)
    while has_time; do
        # shellcheck disable=SC2086
        for setting in $(shuf -e -- $tried); do
            try_setting "$setting" "$commits" || return
            printf '%s\t%s\t%s\t%s\t%s\t%s\n' "$rig" "$engine" "$default" $round "$setting" "$rate" >>rounds
        done
        round=$((round + 1))
    done
    mv rounds "$kept/$rig-$engine.tsv"
    sed -n 's/^note: /# /p' engine.log | sort -u
    echo "# $engine on $rig: $((round - 1)) rounds in $(($(date +%s) - began)) s"
}

choose() {
    rm -f "$kept/$rig-$engine.json"
    # shellcheck disable=SC2086
    probe -- $probe_options mnt
    if [ "$status" -eq 0 ]; then
        json "{rig: \"$rig\", engine: \"$engine\", report: .}" >"$kept/$rig-$engine.json"
    else
        fail "walprobe $probe_options on $rig" "$err"
    fi
}

# for_each_case STEP: each on a new filesystem.
for_each_case() {
    for engine in ${ENGINES:-postgresql innodb rocksdb sqlite-wal redis-aof regression-2010}; do
        load_engine "$engine"
        for rig in ${RIGS:-$rigs}; do
            case " $rigs " in *" $rig "*) ;; *) continue ;; esac
            [ "$1 $rig" != "choose memory" ] || continue
            mount_rig "$rig"
            "$1"
            clear_lab
        done
    done
}

table() {
    cat "$kept"/*.tsv >rounds
    cat "$kept"/*.json >choices
    if ! jq -rn --rawfile rounds rounds --slurpfile choices choices -f "$SRC/tests/bench/engines/table.jq" >judged 2>error; then
        fail "the table is made from the steps measure and choose" "$(cat error)"
        return
    fi
    grep -v '^target;' judged | tee "$kept/table.md" | sed 's/^/# /'
    grep '^target;' judged >targets
    while IFS=';' read -r _ verdict words; do
        case $verdict in
        met) pass "$words" ;;
        missed) fail "$words" "see $kept/table.md" ;;
        *) skip "$words" "$verdict" ;;
        esac
    done <targets
}

# check_names VARIABLE GIVEN KNOWN
check_names() {
    for name in $2; do
        case " $3 " in
        *" $name "*) ;;
        *) echo "Bail out! $1 has '$name'; expected some of: $3" && exit 2 ;;
        esac
    done
}

check_names STEPS "${STEPS-}" "measure choose table"
check_names RIGS "${RIGS-}" "ext4 xfs btrfs 8ms memory"
check_names ENGINES "${ENGINES-}" "postgresql innodb rocksdb sqlite-wal redis-aof regression-2010"
need mkfs.xfs mkfs.btrfs shuf
for step in ${STEPS:-measure choose table}; do
    if [ "$step" = table ]; then table; else for_each_case "$step"; fi
done
finish
