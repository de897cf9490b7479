# shellcheck shell=sh
# shellcheck disable=SC2154
# A PostgreSQL server of the lab's own, on a Unix socket only. Sourced after lab.sh, which sets $work.

pg_bin=${PG_BIN:-/usr/lib/postgresql/15/bin}
need "$pg_bin/initdb"
id postgres >/dev/null 2>&1 || skip_all "needs the postgres user"
mkdir -m 1777 socket
unset PGSERVICE PGHOSTADDR PGOPTIONS
PGHOST=$work/socket PGPORT=5432 PGUSER=postgres PGDATABASE=postgres
export PGHOST PGPORT PGUSER PGDATABASE

as_postgres() {
    setpriv --reuid=postgres --regid=postgres --clear-groups "$@"
}

# make_cluster DIR [INITDB-OPTION]...
make_cluster() {
    as_postgres "$pg_bin/initdb" --no-sync -A trust -D "$@" >/dev/null &&
        printf "listen_addresses = ''\nunix_socket_directories = '%s'\n" "$PGHOST" >>"$1/postgresql.conf" &&
        on_exit "stop_server $1 immediate 2>/dev/null"
}

# start_server DIR OPTIONS [VARIABLE=VALUE]...
start_server() {
    server_dir=$1 server_options=$2
    shift 2
    as_postgres env "$@" "$pg_bin/pg_ctl" -s -w -D "$server_dir" -l "$work/socket/log" -o "$server_options" start
}

stop_server() {
    as_postgres "$pg_bin/pg_ctl" -s -w -D "$1" -m "${2:-fast}" stop
}

sql() {
    "$pg_bin/psql" -X -A -t -q -c "$1"
}
