# shellcheck shell=sh disable=SC2154
# walprobe and PostgreSQL on one drive, idle and beside a steady writer.
pg=${PG_BIN:?}

# ask LABEL [OPTION]...
ask() {
    label=$1
    shift
    walprobe mnt --log=postgresql --max-time=90 --format=json "$@" >report.json
    echo "$label: $(jq -r '.choices | .sync_method.value + " " + .write_method.value' report.json)"
    jq -r '"  \(.elapsed_s) s; \(.choices.sync_method.reason)"' report.json
}

configure_host() {
    mkdir mnt/host && cd mnt/host && "$outside/host/configure" -q --with-wal-probe-time=90 &&
        echo "header: $(sed -n 's/.*DEFAULT_\(SYNC\|WRITE\)_METHOD_NAME "\(.*\)"/\2/p' walprobe_config.h | xargs)"
    cd /run || exit
}

as_postgres() {
    setpriv --reuid=postgres --regid=postgres --clear-groups "$@"
}

# start_server PORT OPTIONS: with only its log on the drive.
start_server() {
    cp -a "$outside/cluster" "$1" && mv "$1/pg_wal" "mnt/$1" && ln -s "/run/mnt/$1" "$1/pg_wal"
    as_postgres "$pg/pg_ctl" -s -w -D "$1" -l "$1/log" -o "-p $1 -k /dev/shm $2" start
}

# time_server LABEL PORT CLIENTS
time_server() {
    echo "$1: $("$pg/pgbench" -n -M prepared -h /dev/shm -U postgres -p "$2" -c "$3" -T 3 -f "$outside/insert.sql" postgres |
        sed -n 's/^tps = \([0-9.]*\).*/\1/p')"
}

# time_servers LABEL
time_servers() {
    for _ in 1 2; do
        time_server "$1 default" 5440 1
        time_server "$1 pair" 5441 1
    done
}

# Each of these two takes the drive's name and its FUA_US.
try_walprobe() {
    mount_drive xfs 512 8000 "$2" 20
    ask "$1 idle"
    echo "$1 direct: $(walprobe mnt --direct --no-timing --format=json | jq -r .verdicts.fdatasync.value)"
    for _ in $(seq "${RUNS:-3}"); do ask "$1 loaded" --background=14M; done
    [ "$1" != quick ] || configure_host
}

try_postgresql() {
    mount_drive xfs 512 8000 "$2" 20
    start_server 5440 ''
    start_server 5441 '-c wal_sync_method=open_datasync -c debug_io_direct=wal'
    sync -f mnt
    time_servers "$1 idle"
    fio --name=data --filename=mnt/data --size=32m --rw=write --bs=256k --rate=14m --direct=1 --overwrite=1 \
        --time_based --runtime=600 >/dev/null &
    sleep 4
    time_servers "$1 loaded"
}
