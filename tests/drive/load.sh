#!/bin/sh
# A flush waits for what other files left in a drive's cache, and a FUA write does not. Holds walprobe's
# choice against PostgreSQL 16 or later, on a drive whose FUA is as quick as its flush, and on one where it
# is three times slower. "The pair" is open_datasync with direct writes.
#
#   PG_BIN  PostgreSQL's programs
#   RUNS    of walprobe under load, on each drive (3)
#   PARTS   some of: walprobe postgresql
. "$SRC/tests/bench/bench.sh"
. "$SRC/tests/hosts/host.sh"
. "$SRC/tests/lab/postgres.sh"
need fio autoconf mkfs.xfs
. "$SRC/tests/drive/machine.sh"
PG_BIN=$pg_bin
export PG_BIN

make_plain_host host 'WALPROBE_CHECK([log=postgresql background=14M]) WALPROBE_HEADER'
mkdir -m 700 cluster && chown postgres cluster && make_cluster cluster
echo 'CREATE TABLE t (pad text)' | as_postgres "$pg_bin/postgres" --single -F -D cluster postgres >/dev/null
echo "INSERT INTO t VALUES (repeat('x', 256));" >insert.sql

# gain LABEL: of the pair over the default, in PostgreSQL.
gain() {
    calc "$(said "$1 pair" | median) / $(said "$1 default" | median)"
}

# try WHO NAME FUA_US
try() {
    in_guest ". \"\$SRC/tests/drive/guest/load.sh\"; try_$1 $2 $3"
}

# chooses NAME FUA_US CHOICE-UNDER-LOAD
chooses() {
    try walprobe "$1" "$2"
    is "$1 FUA: direct writes are real on XFS, whose pages are large" "$(said "$1 direct")" real
    is "$1 FUA, idle: the default stays" "$(said "$1 idle")" "fdatasync buffered"
    is "$1 FUA, under load: every run chooses $3" "$(said "$1 loaded" | sort -u)" "$3"
}

part_walprobe() {
    chooses quick 8000 "open_datasync direct"
    is "so does a host's configure" "$(said header)" "open_datasync direct"
    chooses slow 24000 "fdatasync buffered"
}

part_postgresql() {
    try postgresql quick 8000
    target "quick FUA: the pair makes PostgreSQL $(gain 'quick loaded') times as fast under load, and $(gain 'quick idle') idle" \
        "$(gain 'quick loaded') >= 1.3 && $(gain 'quick idle') >= 0.95"
    try postgresql slow 24000
    target "slow FUA: $(gain 'slow loaded') under load, and $(gain 'slow idle') idle" "$(gain 'slow idle') < 1"
}

for part in ${PARTS:-walprobe postgresql}; do "part_$part"; done
finish
