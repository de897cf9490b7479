# shellcheck shell=sh
# shellcheck disable=SC2034,SC2154
# Valkey, or else Redis, with appendfsync always. It has nothing to choose, so the table shows only its rate.
if command -v valkey-server >/dev/null; then redis=valkey; else redis=redis; fi
need $redis-server $redis-cli $redis-benchmark
echo "# $($redis-server --version)"

settings=-+-+-

time_commits() {
    if [ ! -S ram/case/socket ]; then
        in_background $redis-server --port 0 --unixsocket "$work/ram/case/socket" --dir mnt \
            --appendonly yes --appendfsync always
        wait_for $redis-cli -s ram/case/socket ping || return
    fi
    rate=$($redis-benchmark -s ram/case/socket -c "$clients" -n $((clients * $1)) -t set --csv | awk -F '"' '$2 == "SET" { print $4 }')
}
