# shellcheck shell=sh
# shellcheck disable=SC2034,SC2154
# MariaDB's InnoDB, inserting single rows. There is a server for each setting, since a running one
# does not go back to O_DIRECT. innodb_flush_method=fsync treats the log as the default does.
need mariadbd mariadb mariadb-install-db
echo "# $(mariadbd --version)"

settings="fdatasync+-+direct fdatasync+-+buffered open_datasync+-+direct open_datasync+-+buffered"

innodb_sql() {
    mariadb --no-defaults --socket="$work/ram/case/$server.socket" --skip-column-names "$@"
}

start_innodb() {
    [ -d ram/innodb ] || mariadb-install-db --no-defaults --user=root --skip-test-db --datadir="$work/ram/innodb" || return
    cp -a ram/innodb "ram/case/$server"
    # Written out in full, the log is as it will be once the server has gone round it.
    mkdir "mnt/$server"
    dd if="ram/case/$server/ib_logfile0" of="mnt/$server/ib_logfile0" bs=1M conv=fsync
    rm "ram/case/$server/ib_logfile0"
    if [ "$sync" = fdatasync ]; then flush_method=O_DIRECT; else flush_method=O_DSYNC; fi
    if [ "$write" = buffered ]; then buffering=1; else buffering=0; fi
    in_background mariadbd --no-defaults --user=root --skip-networking --socket="$work/ram/case/$server.socket" \
        --datadir="$work/ram/case/$server" --innodb-log-group-home-dir="$work/mnt/$server" \
        --innodb-flush-method=$flush_method --innodb-log-file-buffering=$buffering
    wait_for innodb_sql -e "CREATE DATABASE d; CREATE TABLE d.t (id int AUTO_INCREMENT PRIMARY KEY, v char(100))" || return
    [ "$(innodb_sql -e "SELECT @@innodb_log_file_buffering")" = $buffering ] ||
        echo "note: on $rig, MariaDB ignores innodb_log_file_buffering=$buffering"
}

time_commits() {
    server=$sync-$write
    [ -d "ram/case/$server" ] || start_innodb || return
    rate=$({
        echo "SET @began = sysdate(6);"
        yes "INSERT INTO d.t (v) VALUES (repeat('x', 100));" | head -n "$1"
        echo "SELECT $1 * 1e6 / timestampdiff(MICROSECOND, @began, sysdate(6));"
    } | innodb_sql)
}
