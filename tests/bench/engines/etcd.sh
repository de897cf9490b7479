# shellcheck shell=sh
# shellcheck disable=SC2034,SC2154
# One member of etcd, on Unix sockets, with puts of the size that our row has. Only clients.sh runs it.
need etcd curl
echo "# $(etcd --version | head -n 1)"

etcd_value=$(head -c 2200 /dev/urandom | base64 | tr -d '\n')

etcd_puts() {
    curl -sf --unix-socket client:1 -d "{\"key\": \"a2V5\", \"value\": \"$etcd_value\"}" "http://localhost/v3/kv/put?[1-$1]"
}

time_commits() {
    if [ ! -d mnt/etcd ]; then
        in_background etcd --data-dir mnt/etcd --listen-client-urls unix://client:1 --advertise-client-urls unix://client:1 \
            --listen-peer-urls unix://peer:1 --initial-advertise-peer-urls unix://peer:1 --initial-cluster default=unix://peer:1
        wait_for etcd_puts 1 || return
    fi
    crowd_rate "$1" etcd_puts
}
