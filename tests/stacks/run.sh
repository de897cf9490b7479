#!/bin/sh
# run.sh MODE: builds real storage stacks in a QEMU guest, and runs a static probe on each as nobody.
# guest/catalogue.sh has the stacks. What a run leaves goes to stacks/KERNEL/ in the build directory.
#
#   judge     holds each verdict against the emulator's own counts, and ends with a table
#   crowd     probes RUNS times (100) beside each kind of neighbour, and holds the verdicts against the same counts
#   shell     runs the shell command RUN as nobody in the stack's directory, with "probe" on the path
#   capture   saves what a probe may read about each stack, in the form that guest/capture.sh describes
#   list      prints the names of the stacks
#
#   KERNELS   Debian kernel packages (linux-image-amd64 linux-image-6.12-amd64)
#   STACKS    names of stacks, or patterns such as md-* (all)
#   PROBE     a static probe, in place of one built from walprobe-probe.c
#   OTHER_PROBE  for shell, a second static probe, which is "other-probe" on the path
#   OPTIONS   further options for the probe
#   CACHE     where downloads and builds of ZFS are kept (/var/tmp/walprobe-stacks)
#   NEIGHBOURS  for crowd, any of these (all): a writer that never flushes, a flusher that never pauses,
#             two other walprobes, or mixed: a buffered writer, a flusher and busy cores
#   MOST_BLIND  how many stacks may be blind on one kernel (3)
#
# It needs Debian 12 on x86-64, and root for the stack virtiofs alone. It installs and mounts nothing.
. "$SRC/tests/tap.sh"
. "$SRC/tests/stacks/debian.sh"
. "$SRC/tests/stacks/machine.sh"
rig=$SRC/tests/stacks
mode=${1:-judge}
runs=${RUNS:-100}
most_blind=${MOST_BLIND:-3}
neighbours=$(echo "${NEIGHBOURS:-writer flusher walprobes mixed}" | tr , ' ')
least_percent_seen=95

bail_out() {
    echo "Bail out! $1"
    exit 2
}

all_stacks() {
    sed -n 's/^stack_\([a-z0-9_]*\)().*/\1/p' "$rig/guest/catalogue.sh" | tr _ -
}

# Writes the stacks that STACKS names to standard output, each once.
choose_stacks() (
    set -f
    for pattern in $(echo "${STACKS:-*}" | tr , ' '); do
        all_stacks | grep -x -e "$(echo "$pattern" | sed 's/\*/.*/g')" || {
            echo "no stack is named $pattern; make list-stacks prints the names" >&2
            exit 1
        }
    done >chosen
    awk '!seen[$0]++' chosen
)

# add_probe NAME PROGRAM
add_probe() {
    in_directory "$BUILD" install "$2" "$work/job-root/rig/$1" || bail_out "cannot read $2"
    ! ldd "job-root/rig/$1" 2>/dev/null | grep -q '=>' || bail_out "$2 was not linked with -static"
}

# Fills ./job-root with the guest's scripts and programs, and what it is to do.
make_job() {
    mkdir -p job-root/job job-root/rig
    choose_stacks >job-root/job/stacks || bail_out "STACKS names no stack"
    echo "$mode" >job-root/job/mode
    echo "$runs" >job-root/job/runs
    echo "$neighbours" >job-root/job/neighbours
    printf '%s\n' "${OPTIONS-}" >job-root/job/options
    printf '%s\n' "${RUN-}" >job-root/job/command
    cp "$rig"/guest/*.sh job-root/rig
    cc -static -O1 -o job-root/rig/witness "$rig/witness.c" || bail_out "the witness does not build"
    cc -static -O1 -o job-root/rig/neighbour "$SRC/tests/tools/neighbour.c" || bail_out "the neighbour does not build"
    [ -z "${OTHER_PROBE-}" ] || add_probe other-probe "$OTHER_PROBE"
    if [ -n "${PROBE-}" ]; then
        add_probe probe "$PROBE"
    else
        cc -static -O1 -o job-root/rig/probe "$BUILD/walprobe-probe.c" || bail_out "the probe does not build"
    fi
}

# What the witness found of the stack as a whole. Its control, which never syncs, must have been unsafe.
witnessed() {
    awk '$1 == "none" { controls++; doubt += $3 == $4 } $1 != "none" { unsafe += $3 < $4 }
        END { print controls != 2 ? "unfinished" : doubt ? "safe without a sync" : unsafe ? "unsafe" : "safe" }' "$1"
}

# Sets $truth and $reason. Fails a test if the stack is not what it was built to be.
find_truth() {
    read -r truth reason <"$result.truth"
    [ -z "$reason" ] || return 0
    found=$(witnessed "$result.witness")
    case $truth:$found in safe:safe | unsafe:unsafe | varies:safe | varies:unsafe) truth=$found && return ;; esac
    fail "$title" "it was built to be $truth, but the witness found it $found:
$(cat "$result.witness" "$result.log")"
    return 1
}

# Prints whether the stack has said that of itself, as JSON.
is_marked() {
    if [ -e "$result.$1" ]; then echo true; else echo false; fi
}

report_judge() {
    find_truth || return
    out=$(cat "$result.json")
    [ "$(json .probed)" = true ] || { fail "$title" "no verdicts: $out$(cat "$result.log")" && return; }
    "$walprobe" show "$result.json" >"$result.txt" || fail "$title" "walprobe show cannot read the report"
    row=$(jq -r -f "$rig/classify.jq" --rawfile witness "$result.witness" --arg stated "${reason:+$truth}" \
        --arg chance "$(cat "$result.chance" 2>/dev/null)" \
        --argjson remote "$(is_marked remote)" --argjson doubt_suffices "$(is_marked doubt)" "$result.json")
    class=$(echo "$row" | cut -f 1)
    printf '%s\t%s\t%s\t%s\n' "$stack" "$series" "$row" "$reason" >>rows
    case $class in
    right | blind | remote) pass "$title: $class" ;;
    *) fail "$title: $class" "$(echo "$row" | awk -F '\t' '{ print "truth: " $2; print "verdict: " $3 }')
$(json '[.verdicts | .fdatasync, .fsync, .open_datasync, .open_sync | .reason] | unique[]')" ;;
    esac
    case $stack in zfs*) is "$title: files are extended with zeros" "$(json .choices.extend_method.value)" write_zeros ;; esac
}

# count_runs CONDITION: how many reports in $out have a verdict on $method that meets it.
count_runs() {
    json ".verdicts.$method | select($1) | .value" | wc -l
}

# The disks with a cache that took writes and no flush, between two of the witness's totals.
unflushed_disks() {
    awk 'NR == FNR { writes[$1] = $2; flushes[$1] = $3; next }
        $1 !~ /^uncached/ && $2 > writes[$1] && $3 == flushes[$1] { print $1 }' "$1" "$2"
}

# Holds the verdicts on $method in $out to the targets for a busy disk.
judge_crowded_method() {
    name="$title, $neighbour, $method"
    real=$(count_runs '.value == "real"')
    confirmed=$(count_runs '.value == "real" and .flush != "unobserved"')
    fake=$(count_runs '.value == "fake"')
    echo "# $name: $real real, $fake fake, $(count_runs '.value == "unverified"') unverified"
    is "$name: real only with its flush confirmed" "$((real - confirmed))" 0
    ! grep -qsw "$method" "$result.chance" || return 0
    if [ -e "$result.remote" ]; then
        is "$name: never real" "$real" 0
    elif [ "$truth" = safe ]; then
        is "$name: never fake" "$fake" 0
        # These wait in a sync with or without a flush, so their figures have no target.
        case $stack in *btrfs* | z*) return ;; esac
        check "$name: real in $least_percent_seen% of the runs" test $((100 * confirmed)) -ge $((least_percent_seen * runs))
    elif [ -n "$unflushed" ]; then
        is "$name: always fake, since a disk got no flush at all" "$fake" "$runs"
    else
        is "$name: never real" "$real" 0
    fi
}

report_crowd() {
    find_truth || return
    [ ! -e "$result.quitters" ] || fail "$title: the neighbours keep working" "$(cat "$result.quitters" "$result.log")"
    for neighbour in $neighbours; do
        out=$(cat "$result.$neighbour.runs")
        unflushed=$(unflushed_disks "$result.$neighbour.before" "$result.$neighbour.after")
        is "$title, $neighbour: every run gives verdicts" "$(json .probed | grep -c true)" "$runs"
        for method in fdatasync fsync open_datasync open_sync; do
            judge_crowded_method
        done
        [ "$truth" != safe ] || is "$title, $neighbour: directory_sync is never fake" \
            "$(json '.verdicts.directory_sync | select(.value == "fake") | .reason' | head -n 3)" ''
    done
}

report_shell() {
    sed 's/^/# /' "$result.output"
    is "$title: the command succeeds" "$(cat "$result.status")" 0
}

report_capture() {
    check "$title: captured" grep -q '^/mnt/dir.st_dev' "$result.capture"
}

# Copies what the guest left to the build directory, over what an earlier run left for the same stacks.
keep_results() {
    kept=$BUILD/stacks/$release
    mkdir -p "$kept"
    while read -r stack; do
        rm -f "$kept/$stack".*
    done <job-root/job/stacks
    rm -f results/nvme.trace && cp results/* "$kept"
}

try_kernel() {
    kernel=$(fetch_kernel "$1") || { fail "kernel $1" "apt cannot fetch it" && return; }
    release=${kernel##*/vmlinuz-}
    series=$(echo "$release" | cut -d . -f 1,2)
    make_tree || { fail "Linux $series" "cannot make the guest's files" && return; }
    boot "$cores" $((300 + seconds_each * $(wc -l <job-root/job/stacks)))
    keep_results
    set -- results/*.log
    [ -e "$1" ] || { fail "Linux $series" "the guest did not start: $(cat "$kept/console.txt")" && return; }
    while read -r stack <&3; do
        result=$kept/$stack title="Linux $series, $stack"
        if [ -e "$result.up" ]; then
            "report_$mode"
        else
            fail "$title" "it did not come up: $(cat "$result.log" 2>/dev/null || cat "$kept/console.txt")"
        fi
        [ ! -e "$result.leftovers" ] || fail "$title: it is taken down" "$(cat "$result.leftovers" "$result.log")"
    done 3<job-root/job/stacks
    [ "$mode" != judge ] || limit_blindness
}

limit_blindness() {
    blind=$(awk -F '\t' -v series="$series" '$2 "" == series && $3 == "blind" { print $1 }' rows)
    if [ "$(echo "$blind" | wc -w)" -le "$most_blind" ]; then
        pass "Linux $series: at most $most_blind stacks are blind"
    else
        fail "Linux $series: at most $most_blind stacks are blind" "$(echo "$blind" | paste -s -d ' ' -)"
    fi
}

leave_work() {
    stop_virtiofsd
    cd / && rm -rf "$work"
}

cores=1 seconds_each=60
case $mode in
list) all_stacks && exit ;;
judge | capture) ;;
shell)
    [ -n "${RUN-}" ] || bail_out "RUN must hold a shell command"
    seconds_each=600
    ;;
crowd)
    case $runs in 0* | *[!0-9]*) bail_out "RUNS must be a number above 0" ;; esac
    cores=2
    for neighbour in $neighbours; do
        case $neighbour in writer | flusher | walprobes | mixed) ;; *) bail_out "no neighbour is named $neighbour" ;; esac
        seconds_each=$((seconds_each + 120 * runs))
    done
    ;;
*) bail_out "no mode is named $mode" ;;
esac
need apt-get busybox cc depmod flock jq qemu-system-x86_64 unxz "$BUILD/walprobe-guest"
open_cache || bail_out "cannot use the cache"
# The disks are kept in memory, so that the host's own disk has no part in the test.
enter_work /dev/shm
make_job
: >rows
for package in ${KERNELS:-linux-image-amd64 linux-image-6.12-amd64}; do
    try_kernel "$package"
done
[ ! -s rows ] || awk -f "$rig/table.awk" rows | tee "$BUILD/stacks/table.md" | sed 's/^/# /'
finish
