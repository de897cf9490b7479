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
#   CLIENTS  numbers of clients (1)
#   LOADS    idle (the default), or loaded: beside a second copy of the engine that checkpoints or
#            compacts without pause, and with its rate as walprobe's --background
#   RUNS     rounds for each case; by default as many as let the whole benchmark end in 15 minutes
#
# Only the first three engines take more clients or a load. tests/drive/engines.sh runs those on the
# drives with FUA. By default all steps, engines and rigs run. A case replaces only its own files in
# bench-results/engines/, where the table goes too.
. "$SRC/tests/bench/bench.sh"
kept=$results/engines
mkdir -p "$kept"
# walprobe takes at most half of the free space, and on btrfs every rewrite takes more.
IMAGE_SIZE=2G
# A load goes on to the end of its case, so it comes last.
loads=$(echo "${LOADS:-idle}" | tr ' ' '\n' | sort -u)

# An engine's file sets these, and may change $rigs and $probe_options:
#
#   settings         its settings, the default first, as SYNC+PREALLOC+WRITE in walprobe's words. A
#                    "-" is what it cannot set; a fourth part is a variant that walprobe has no word for.
#   few_settings     those that are tried with more clients, a load or a drive with FUA; by default all
#   make_template    fills $templates with what is slow to make
#   time_commits N   has each of $clients commit N times with $sync, $prealloc, $write and $variant,
#                    with the log under ./mnt and its other files under ram/case, and sets $rate to the
#                    commits a second. It starts what server it needs, and leaves it to clear_lab.
#   start_load       until clear_lab, with the data files under ./mnt and the log in memory
load_engine() {
    rigs="ext4 xfs btrfs 8ms memory ${IN_GUEST:+quick slow}" probe_options=--log=$1 settings='' few_settings=''
    # shellcheck disable=SC2317
    make_template() { :; }
    # shellcheck source=/dev/null
    . "$SRC/tests/bench/engines/$1.sh"
    make_template
}

mount_rig() {
    case $1 in
    8ms) mount_slow_disk ;;
    quick) mount_drive xfs 512 8000 8000 20 && on_exit "umount mnt" ;;
    slow) mount_drive xfs 512 8000 24000 20 && on_exit "umount mnt" ;;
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

# The rig, with what else is not plain about the case.
case_name() {
    [ "$clients $load" = "1 idle" ] && echo "$rig" || echo "$rig,$clients,$load"
}

# Keeps a line for each run: case, engine, default setting, round, setting, commits a second.
measure_case() {
    name=$(case_name) default=${settings%%[[:space:]]*} tried=${few_settings:-$settings} round=1
    case $name in
    memory) tried=$default ;;
    ext4 | xfs | btrfs | 8ms) tried=$settings ;;
    esac
    : >engine.log
    : >rounds
    # Not counted: it starts the servers and fills their caches.
    for setting in $tried; do
        case " $warm " in *" $setting "*) continue ;; esac
        try_setting "$setting" 5 || return
        warm="$warm $setting"
    done
    sync -f mnt
    # Every run makes as many commits as the default does in a quarter of a second.
    least=$((clients == 1 ? 20 : clients <= 8 ? 12 : 4))
    try_setting "$default" $((2 * least)) || return
    commits=$(awk "BEGIN { n = int($rate / 4 / $clients); print (n < $least ? $least : n > 800 ? 800 : n) }")
    began=$(date +%s)
    while has_time; do
        # shellcheck disable=SC2086
        for setting in $(shuf -e -- $tried); do
            try_setting "$setting" "$commits" || return
            printf '%s\t%s\t%s\t%s\t%s\t%s\n' "$name" "$engine" "$default" $round "$setting" "$rate" >>rounds
        done
        round=$((round + 1))
    done
    cp rounds "$kept/$name-$engine.tsv"
    sed -n 's/^note: /# /p' engine.log | sort -u
    echo "# $engine on $name: $((round - 1)) rounds in $(($(date +%s) - began)) s"
}

sectors_written() {
    awk '{ print $7 }' "/sys/class/block/$(basename "$(findmnt -n -o SOURCE mnt)")/stat"
}

# Starts the load, and keeps its bytes a second.
load_rig() {
    start_load >>engine.log 2>&1 || { fail "$engine's load starts on $rig" "$(cat engine.log)" && return 1; }
    sleep 1
    before=$(sectors_written)
    sleep 3
    echo $((($(sectors_written) - before) * 512 / 3)) >"$kept/$rig-$engine.rate"
    echo "# $engine's load on $rig: $(($(cat "$kept/$rig-$engine.rate") / 1024)) KiB a second"
}

measure() {
    warm=
    for load in $loads; do
        [ "$load" = idle ] || { [ "$rig" != memory ] && load_rig; } || continue
        for clients in ${CLIENTS:-1}; do measure_case; done
    done
}

# One answer serves all numbers of clients, as it does in a build.
choose() {
    for load in $loads; do
        for clients in ${CLIENTS:-1}; do rm -f "$kept/$(case_name)-$engine.json"; done
        rate_option=
        [ "$load" = idle ] || rate_option=--background=$(cat "$kept/$rig-$engine.rate")
        # shellcheck disable=SC2086
        probe -- $probe_options $rate_option ${IN_GUEST:+--max-time=90} mnt
        [ "$status" -eq 0 ] || { fail "walprobe $probe_options on $rig" "$err" && continue; }
        for clients in ${CLIENTS:-1}; do
            json "{rig: \"$(case_name)\", engine: \"$engine\", report: .}" >"$kept/$(case_name)-$engine.json"
        done
    done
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
check_names RIGS "${RIGS-}" "ext4 xfs btrfs 8ms memory ${IN_GUEST:+quick slow}"
check_names LOADS "${LOADS-}" "idle loaded"
check_names ENGINES "${ENGINES-}" "postgresql innodb rocksdb sqlite-wal redis-aof regression-2010"
need mkfs.xfs mkfs.btrfs shuf
for step in ${STEPS:-measure choose table}; do
    if [ "$step" = table ]; then table; else for_each_case "$step"; fi
done
finish
