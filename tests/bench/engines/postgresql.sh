# shellcheck shell=sh
# shellcheck disable=SC2034,SC2154
# PostgreSQL, inserting rows that add about as much to its log as a transaction of pgbench does.
# There is a server for each way to make segments and to write; the sync method needs only a reload.
[ -n "${pg_bin-}" ] || . "$SRC/tests/lab/postgres.sh"
echo "# $("$pg_bin/postgres" --version)"

settings=$(for writing in buffered direct; do
    for segments in recycle write_zeros sparse; do
        printf "%s+$segments+$writing " fdatasync fsync open_datasync open_sync
    done
done)
few_settings=$(echo "$settings" | tr ' ' '\n' | grep recycle)
echo "INSERT INTO t VALUES (repeat('x', 256));" >insert.sql

make_template() {
    [ -d "$templates/postgresql" ] || make_cluster "$templates/postgresql"
}

# start_postgresql NAME OPTIONS: on the socket numbered $PGPORT, with only its log on the rig.
start_postgresql() {
    cp -a "$templates/postgresql" "ram/case/$1"
    mv "ram/case/$1/pg_wal" "mnt/$1"
    ln -s "$work/mnt/$1" "ram/case/$1/pg_wal"
    on_exit "stop_server ram/case/$1 immediate"
    start_server "ram/case/$1" "-k $PGHOST -p $PGPORT $2"
    sql "CREATE TABLE t (pad text)"
}

# Moves on to a segment that the server made itself, or to one that it recycled.
enter_steady_state() {
    for _ in 1 2; do
        sql "SELECT pg_switch_wal()"
        sql "INSERT INTO t VALUES ('')"
        [ "$prealloc" = recycle ] || break
        sql CHECKPOINT
    done
}

use_sync_method() {
    "$pg_bin/psql" -X -q -c "ALTER SYSTEM SET wal_sync_method = $sync" -c "SELECT pg_reload_conf()" >/dev/null
    until [ "$(sql "SHOW wal_sync_method" || echo "$sync")" = "$sync" ]; do :; done
}

# pgbench_rate SCRIPT TRANSACTIONS
pgbench_rate() {
    "$pg_bin/pgbench" -n -M prepared -c "$clients" -t "$2" -f "$1" | sed -n 's/^tps = \([0-9.]*\).*/\1/p'
}

time_commits() {
    case $prealloc in
    recycle) PGPORT=5440 options= ;;
    write_zeros) PGPORT=5442 options="-c wal_recycle=off" ;;
    sparse) PGPORT=5444 options="-c wal_recycle=off -c wal_init_zero=off" ;;
    esac
    [ "$write" = buffered ] || PGPORT=$((PGPORT + 1)) options="$options -c debug_io_direct=wal"
    if [ ! -d "ram/case/$PGPORT" ]; then
        start_postgresql "$PGPORT" "$options" || return
        enter_steady_state
    fi
    use_sync_method
    rate=$(pgbench_rate insert.sql "$1")
}

# Each checkpoint has 2 MiB to write, since every row lies in a page of its own.
start_load() {
    PGPORT=5450
    cp -a "$templates/postgresql" mnt/load && mv mnt/load/pg_wal ram/case/load && ln -s "$work/ram/case/load" mnt/load/pg_wal
    on_exit "stop_server mnt/load immediate"
    start_server mnt/load "-k $PGHOST -p $PGPORT -c log_checkpoints=off" || return
    sql "CREATE TABLE dirt (n int, pad char(999)) WITH (fillfactor = 10); INSERT INTO dirt SELECT generate_series(1, 256), ''"
    yes 'UPDATE dirt SET n = n + 1; CHECKPOINT;' | "$pg_bin/psql" -X -q &
}
