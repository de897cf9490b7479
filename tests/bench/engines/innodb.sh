# shellcheck shell=sh
# shellcheck disable=SC2034,SC2154
# MariaDB's InnoDB, inserting single rows. There is a server for each setting, since a running one
# does not go back to O_DIRECT. innodb_flush_method=fsync treats the log as the default does.
need mariadbd mariadb mariadb-slap mariadb-install-db
echo "# $(mariadbd --version)"

settings="fdatasync+-+direct fdatasync+-+buffered open_datasync+-+direct open_datasync+-+buffered"

innodb_sql() {
    mariadb --no-defaults --socket="$work/ram/case/$server.socket" --skip-column-names "$@"
}

# A short log is quicker to copy, and a run does not fill it.
innodb_options='--no-defaults --user=root --innodb-log-file-size=24M'

make_template() {
    # shellcheck disable=SC2086
    [ -d "$templates/innodb" ] || mariadb-install-db $innodb_options --skip-test-db --datadir="$templates/innodb" >/dev/null 2>&1
}

# run_innodb DATA LOG [OPTION]...: the server $server.
run_innodb() {
    data=$1 log=$2
    shift 2
    # shellcheck disable=SC2086
    in_background mariadbd $innodb_options --skip-networking --socket="$work/ram/case/$server.socket" \
        --datadir="$work/$data" --innodb-log-group-home-dir="$work/$log" "$@"
    wait_for test -S "ram/case/$server.socket" && wait_for innodb_sql -e "CREATE DATABASE d"
}

start_innodb() {
    cp -a "$templates/innodb" "ram/case/$server"
    # Written out in full, the log is as it will be once the server has gone round it.
    mkdir "mnt/$server"
    dd if="ram/case/$server/ib_logfile0" of="mnt/$server/ib_logfile0" bs=1M conv=fsync
    rm "ram/case/$server/ib_logfile0"
    if [ "$sync" = fdatasync ]; then flush_method=O_DIRECT; else flush_method=O_DSYNC; fi
    if [ "$write" = buffered ]; then buffering=1; else buffering=0; fi
    run_innodb "ram/case/$server" "mnt/$server" --innodb-flush-method=$flush_method --innodb-log-file-buffering=$buffering &&
        innodb_sql -e "CREATE TABLE d.t (id int AUTO_INCREMENT PRIMARY KEY, v char(100))" || return
    [ "$(innodb_sql -e "SELECT @@innodb_log_file_buffering")" = $buffering ] ||
        echo "note: on $rig, MariaDB ignores innodb_log_file_buffering=$buffering"
}

insert="INSERT INTO d.t (v) VALUES (repeat('x', 100));"

# The server times one client itself, which is finer than mariadb-slap's milliseconds.
time_commits() {
    server=$sync-$write
    [ -d "ram/case/$server" ] || start_innodb || return
    if [ "$clients" -gt 1 ]; then
        rate=$(mariadb-slap --no-defaults --socket="$work/ram/case/$server.socket" --create-schema=d --no-drop \
            --concurrency="$clients" --number-of-queries=$((clients * $1)) --query="$insert" |
            awk -v commits=$((clients * $1)) '/Average number of seconds/ { print commits / $(NF - 1) }')
        return
    fi
    rate=$({
        echo "SET @began = sysdate(6);"
        yes "$insert" | head -n "$1"
        echo "SELECT $1 * 1e6 / timestampdiff(MICROSECOND, @began, sysdate(6));"
    } | innodb_sql)
}

# It writes each dirty page at once, and two rows fill a page.
start_load() {
    server=load
    cp -a "$templates/innodb" mnt/load && mkdir ram/case/load && mv mnt/load/ib_logfile0 ram/case/load
    run_innodb mnt/load ram/case/load --innodb-max-dirty-pages-pct=0 --innodb-io-capacity=2000 || return
    innodb_sql d -e "CREATE TABLE dirt (n int, pad varchar(7900) CHARSET latin1); INSERT INTO dirt SELECT seq, repeat('x', 7900) FROM seq_1_to_256"
    yes 'UPDATE d.dirt SET n = n + 1; DO SLEEP(0.02);' | innodb_sql &
}
