# shellcheck shell=sh
# shellcheck disable=SC2034,SC2154
# MySQL at its defaults, with its binary log, inserting single rows. Only clients.sh runs it.
mysql_bin=${MYSQL_BIN:-/usr/bin}
need "$mysql_bin/mysqld" "$mysql_bin/mysql"
echo "# $("$mysql_bin/mysqld" --version)"

mysql_sql() {
    "$mysql_bin/mysql" --no-defaults --user=root --socket="$work/ram/case/mysql.socket" "$@"
}

mysql_inserts() {
    yes "INSERT INTO d.t (v) VALUES (repeat('x', 100));" | head -n "$1" | mysql_sql
}

make_template() {
    [ -d "$templates/mysql" ] ||
        "$mysql_bin/mysqld" --no-defaults --user=root --initialize-insecure --datadir="$templates/mysql" >/dev/null 2>&1
}

# The copy writes the redo log in full, as the server will have once it has gone round it.
start_mysql() {
    cp -a --sparse=never "$templates/mysql" mnt/mysql && sync -f mnt
    in_background "$mysql_bin/mysqld" --no-defaults --user=root --skip-networking --mysqlx=OFF \
        --socket="$work/ram/case/mysql.socket" --datadir="$work/mnt/mysql"
    on_exit "rm -rf mnt/mysql"
    wait_for mysql_sql -e "CREATE DATABASE d" &&
        mysql_sql -e "CREATE TABLE d.t (id int AUTO_INCREMENT PRIMARY KEY, v char(100))" &&
        sleep 10 # for it to write the pages that its start has dirtied
}

time_commits() {
    [ -d mnt/mysql ] || start_mysql || return
    crowd_rate "$1" mysql_inserts
}
