# shellcheck shell=sh
# shellcheck disable=SC2034,SC2154
# The regression of 2010, not today's PostgreSQL: open_datasync had become the default, and the log
# buffer had 64 kB, so a bulk insert synced every few pages. One run is one insert of 20,000 rows.
. "$SRC/tests/bench/engines/postgresql.sh"

settings="open_datasync+-+- fdatasync+-+-"
rigs=8ms
probe_options="--workload=bulk --default-sync-method=open_datasync"
echo "INSERT INTO t SELECT generate_series(1, 20000);" >bulk.sql

time_commits() {
    PGPORT=5440
    [ -d ram/case/2010 ] || start_postgresql 2010 "-c wal_buffers=64kB" || return
    use_sync_method
    rate=$(pgbench_rate bulk.sql 1)
}
