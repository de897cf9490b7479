# shellcheck shell=sh disable=SC2154
# Cuts of the modelled drive. Each prints "LABEL: STATUS OF CUT-CHECK".

# cut_once LABEL DIR [OPTION]...: the platter is copied while the drive and the writer stand still, so that
# the same mounts can serve the next cut.
cut_once() {
    label=$1 directory=$2
    shift 2
    : >messages
    walprobe cut-write --no-timing --max-time=60 "$directory" "$@" >receipts 2>messages &
    writer=$!
    await grep -q 'cut the power now' messages
    sleep "0.$(shuf -i 100-399 -n 1)"
    kill -s STOP $writer "$drive"
    cp platter survivor.img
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

# cut_nfs sync|async CUTS: the export is served and mounted within the guest.
cut_nfs() {
    exportfs -i -o "rw,$1,fsid=0,no_root_squash,no_subtree_check" 127.0.0.1:/run/mnt
    grep -q ' nfs4 ' /proc/mounts || mount -t nfs4 127.0.0.1:/ client
    for _ in $(seq "$2"); do cut_once "NFS $1" client; done
}
