# shellcheck shell=sh disable=SC2154
# walprobe on one drive, idle and with a background.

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

# try_drive NAME FUA_US
try_drive() {
    mount_drive xfs 512 8000 "$2" 20
    ask "$1 idle"
    echo "$1 direct: $(walprobe mnt --direct --no-timing --format=json | jq -r .verdicts.fdatasync.value)"
    for _ in $(seq "${RUNS:-3}"); do ask "$1 loaded" --background=14M; done
    [ "$1" != quick ] || configure_host
}
