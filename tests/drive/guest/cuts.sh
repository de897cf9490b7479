# shellcheck shell=sh disable=SC2154
# Cuts of the modelled drive. Each prints "LABEL: STATUS OF CUT-CHECK".

# cut_once LABEL DIR [OPTION]...: the platter is copied while the drive and the writer stand still, so that
# the same mounts can serve the next cut.
cut_once() {
    label=$1 directory=$2
    shift 2
    : >messages
    walprobe cut-write --max-time=60 "$directory" "$@" >written 2>messages &
    writer=$!
    await grep -q 'cut the power now' messages
    sleep "0.$(shuf -i 100-399 -n 1)"
    kill -s STOP $writer "$drive"
    cp platter survivor.img
    cp written receipts
    kill -s KILL $writer
    kill -s CONT "$drive"
    wait $writer 2>/dev/null
    mount -t ext4 -o loop survivor.img "$directory" || exit
    walprobe cut-check "$directory" receipts >findings 2>&1
    echo "$label: $?"
    umount "$directory"
    rm -r "$directory/walprobe-cut" && sync -f mnt
}

# cut_fua LABEL CUTS [ignore-fua]
cut_fua() {
    mount_drive ext4 64 200 200 400 ${3:+"$3"}
    for _ in $(seq "$2"); do cut_once "$1" mnt --direct --sync-method=open_datasync --prealloc-method=write_zeros; done
    umount mnt
}

start_nfs() {
    mount_drive ext4 64 200 200 400
    mount -t tmpfs none /var/lib/nfs && mkdir client /var/lib/nfs/v4recovery && : >/var/lib/nfs/etab
    mount -t nfsd none /proc/fs/nfsd
    rpc.mountd -N 3 2>/dev/null
    rpc.nfsd -N 3 --grace-time 10 --lease-time 10
    echo Y >/proc/fs/nfsd/v4_end_grace
}

# export_as sync|async: the export is served and mounted within the guest.
export_as() {
    exportfs -i -o "rw,$1,fsid=0,no_root_squash,no_subtree_check" 127.0.0.1:/run/mnt
    grep -q ' nfs4 ' /proc/mounts || mount -t nfs4 127.0.0.1:/ client
}

# cut_nfs sync|async CUTS
cut_nfs() {
    export_as "$1"
    for _ in $(seq "$2"); do cut_once "NFS $1" client; done
}

# The same liars for fio, which stops at a trigger, saves its state, and then runs the command that cuts.
fio_job='--name=log --size=8m --rw=write --bs=8k --verify=crc32c'

make_log() {
    dd if=/dev/zero of="$1" bs=1M count=8 conv=fsync status=none && sync -f mnt
}

# fio_write FILE CUT-COMMAND OPTION...
fio_write() {
    file=$1 cut=$2
    shift 2
    rm -f ./*.state
    # shellcheck disable=SC2086
    fio $fio_job --filename="$file" --rate_iops=100 --do_verify=0 --verify_state_save=1 --trigger-timeout=3 \
        --trigger="$cut" "$@" >/dev/null 2>&1
}

# fio_verdict FILE: prints "alarm" or "pass", or nothing if fio did not get as far as its data.
fio_verdict() {
    # shellcheck disable=SC2086
    if fio $fio_job --filename="$1" --verify_only --verify_state_load=1 --verify_fatal=1 >findings 2>&1; then
        [ ! -s local-log-0-verify.state ] || echo pass
    elif grep -q '^verify: \|verify failed' findings; then
        echo alarm
    fi
}

# fio_once LABEL DIR OPTION...
fio_once() {
    label=$1 directory=$2
    shift 2
    make_log "$directory/log"
    fio_write "$directory/log" "kill -s STOP $drive; cp platter survivor.img; kill -s CONT $drive" "$@"
    mkdir -p survivor && mount -t ext4 -o loop survivor.img survivor || exit
    echo "$label: $(fio_verdict survivor/log)"
    umount survivor
}

fio_fua() {
    mount_drive ext4 64 200 200 400 ${3:+"$3"}
    for _ in $(seq "$2"); do fio_once "$1" mnt --direct=1 --sync=dsync; done
    umount mnt
}

fio_nfs() {
    export_as "$1"
    for _ in $(seq "$2"); do fio_once "NFS $1" client --fdatasync=1; done
}

fio_on_scsi() {
    for number in $(seq "$1"); do make_log "mnt/log$number"; done
    echo temporary write through | tee /sys/class/scsi_disk/*/cache_type
    for number in $(seq "$1"); do
        fio_write "mnt/log$number" true --fdatasync=1
        echo "state $number: $(base64 -w 0 local-log-0-verify.state)"
    done
}
