#!/bin/sh
# tests/bench/engines.sh on the drives with FUA, which need a guest: "quick", whose FUA takes as long as its
# flush of 8 ms, and "slow", where it takes three times that. Its table then has these cases too.
#
#   ENGINES, CLIENTS, LOADS, RUNS  as there; by default three engines, 1, 8 and 64 clients, both loads, and 3 rounds
#   RIGS                           some of: quick slow. Each takes about a quarter of an hour.
# shellcheck disable=SC2154
. "$SRC/tests/bench/bench.sh"
. "$SRC/tests/drive/machine.sh"
: "${CLIENTS:=1 8 64}" "${LOADS:=idle loaded}" "${RUNS:=3}"
export CLIENTS LOADS RUNS

for engine in ${ENGINES:-postgresql innodb rocksdb}; do
    # shellcheck source=/dev/null
    . "$SRC/tests/bench/engines/$engine.sh"
    make_template
    for rig in ${RIGS:-quick slow}; do
        in_guest "mount -t 9p -o trans=virtio results '$results'
            (IN_GUEST=1 IN_LAB=1 LAB_TMPDIR=/run TEMPLATES=$templates STEPS='measure choose' ENGINES=$engine RIGS=$rig
            . '$SRC/tests/bench/engines.sh'); echo status: \$?" \
            -virtfs "local,path=$results,mount_tag=results,security_model=none"
        is "$engine runs on the $rig drive" "$(said status)" 0
    done
done
finish
