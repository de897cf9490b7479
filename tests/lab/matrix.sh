#!/bin/sh
# Verdicts under other kernels and libcs, as one table, and then what a commit costs under each
# kernel against the one before it. The reports go to matrix/ in the build directory.
#
#   KERNELS   Debian kernel packages, or paths of x86-64 kernel images. An image named vmlinuz-VERSION
#             finds its modules in ../lib/modules/VERSION; any other needs NVMe and the filesystems built in
#   SYSROOTS  directories that hold another glibc's usr/include and lib64
#   CACHE     where Debian's kernels are kept (/var/tmp/walprobe-stacks)
. "$SRC/tests/lab/lab.sh"
. "$SRC/tests/stacks/debian.sh"
need qemu-system-x86_64 busybox depmod mkfs.xfs mkfs.btrfs musl-gcc cc
results=$BUILD/matrix
single=$BUILD/walprobe-probe.c
mkdir -p "$results"
row_format='%-34s %-16s %-10s %-10s %-16s %-10s %s\n'
kernels=${KERNELS:-linux-image-cloud-amd64 linux-image-6.12-cloud-amd64}
booted=
# The reports of cells.sh that count commits: overwrites of zeros, and appends.
counted='ext4-write_zeros ext4-none xfs-write_zeros xfs-none btrfs-write_zeros btrfs-none'

# judge SYSTEM CELL WANTED...: the report in $results/SYSTEM/CELL.json.
judge() {
    system=$1 cell=$2
    shift 2
    out=$(cat "$results/$system/$cell.json" 2>/dev/null)
    found=$(verdicts fdatasync fsync open_datasync open_sync posix_fallocate | sed 's|/seen||g; s|/missing||g')
    is "$system, $cell" "$found" "$*"
    # shellcheck disable=SC2059,SC2086
    printf "$row_format" "$system" "$cell" ${found:-'(no report)'} >>table
}

boot() {
    kernel=$1
    rm -rf root booted && mkdir root && cp bin/static-probe root/probe && cp cells root
    devices='-device nvme,serial=lab'
    while read -r cell type _; do
        make_image "ram/$cell.img" "$type"
        devices="$devices -drive file=ram/$cell.img,format=raw,if=none,id=$cell -device nvme-ns,drive=$cell"
    done <cells
    # What a commit costs is of use only with another kernel to compare.
    job=verdicts
    [ "$(echo "$kernels" | wc -w)" -eq 1 ] || job=costs
    "$BUILD/walprobe-guest" --accel=tcg --timeout=600 --fs=none --load=nvme,crc32c_generic,ext4,xfs,btrfs --add=root \
        --qemu="$devices" --script="$SRC/tests/lab/cells.sh" --keep=booted "$kernel" $job >reports
    rm ram/*.img
}

try_kernel() {
    case $1 in
    /*) kernel=$1 ;;
    */*) kernel=$BUILD/$1 ;;
    *) kernel=$(open_cache && fetch_kernel "$1") ;;
    esac
    [ -f "$kernel" ] || { fail "kernel $1" "it is neither an image nor a package that apt can fetch" && return; }
    boot "$kernel"
    name=${kernel##*/}
    name=linux-${name#vmlinuz-}
    rm -rf "${results:?}/$name" && mkdir "$results/$name" && cp booted/console.log "$results/$name/console.txt"
    for cell in $(cut -d ' ' -f 1 cells) $counted; do
        sed -n "s/^$cell //p" reports >"$results/$name/$cell.json"
    done
    booted="$booted $name"
    for cell in ext4 xfs btrfs ext4-journal; do judge "$name" $cell real real real real real; done
    case $(json .system.kernel) in "Linux "[345].* | "Linux 6."[0-4].*) cachestat=false ;; *) cachestat=true ;; esac
    is "$name: cachestat is used if the kernel has it" "$(json '.verdicts.fsync.evidence | test("cache clean")')" $cachestat
    judge "$name" ext3 real real real real emulated
    judge "$name" ext4-nobarrier fake fake fake fake real
    judge "$name" ext4-direct real real real/not_needed real real
    is "$name: a FUA write has no flush" "$(json '.verdicts.open_datasync.reason | test("FUA")')" true
}

# try_libc NAME O_DSYNC-VERDICT EXT3-VERDICT COMPILER...
try_libc() {
    name=$1 dsync=$2 on_ext3=$3
    shift 3
    "$@" -o bin/libc-probe "$single" || { fail "$name" "the probe does not build" && return; }
    mkdir -p "$results/$name"
    for type in ext4 xfs btrfs ext3; do
        loop_mount $type
        bin/libc-probe mnt --format=json --output="$results/$name/$type.json"
        clear_lab
        judge "$name" $type real real "$dsync" real "$([ $type = ext3 ] && echo "$on_ext3" || echo real)"
    done
    is "$name: the report names the libc" "$(json '.system | .libc + ", " + .libc_built' | tr ' ' -)" "$name,-$name"
}

try_glibc() {
    version=$(printf '#include <features.h>\n__GLIBC__ __GLIBC_MINOR__\n' | "$@" -E -P - | tail -n 1 | tr ' ' .)
    dsync=$(printf '#include <fcntl.h>\n#if O_DSYNC == O_SYNC\nemulated\n#else\nreal\n#endif\n' | "$@" -E -P - | tail -n 1)
    try_libc "glibc-$version" "$dsync" emulated "$@"
}

# sends_tree_blocks_singly REPORT: on btrfs, besides its data, the superblock and a flush, does a commit
# take one request for each 16 KiB of metadata?
sends_tree_blocks_singly() {
    jq -e '.latency.per_commit | .requests - 3 - (.bytes_written - .bytes_logged - 4096) / 16384 | fabs < 0.1' "$1" >/dev/null
}

# compare_kernels OLD NEW: on the counts alone, since emulation distorts every time.
compare_kernels() {
    for cell in $counted; do
        for name in "$1" "$2"; do
            jq '.timings = [] | .latency |= {commits: 1, end_s: 1, mean_us: 1, p50_us: 1, max_us: 1,
                per_commit: .per_commit | {bytes_logged, flushes, requests, bytes_written}}' \
                "$results/$name/$cell.json" >"$name.json"
        done
        run "$walprobe" compare "$1.json" "$2.json" --format=json
        counts=$(json '[.costs[] | "\(.name) \(.old) -> \(.new)"] | join(", ")')
        found=$(json '[.costs[] | select(.result == "regression").name] | join(" ")')
        if [ "${cell%-*} $found" = "btrfs requests" ] && ! sends_tree_blocks_singly "$1.json"; then
            check "$1 to $2, $cell: $counts, since tree blocks now go singly" sends_tree_blocks_singly "$2.json"
        else
            is "$1 to $2, $cell: $counts" "$(json '"\(.result) \(.costs | length)"')" "ok 3"
        fi
    done
}

cat >cells <<'END'
ext4 ext4 rw --seed=1
xfs xfs rw --seed=1
btrfs btrfs rw --seed=1
ext3 ext3 rw --seed=1
ext4-journal ext4 data=journal --seed=1
ext4-nobarrier ext4 nobarrier --seed=1
ext4-direct ext4 rw --direct
END
# shellcheck disable=SC2059
printf "$row_format" system filesystem fdatasync fsync open_datasync open_sync posix_fallocate >table
cc -static -O2 -o bin/static-probe "$single"
for named in $kernels; do
    try_kernel "$named"
done
try_glibc cc
try_libc musl real unsupported musl-gcc
for sysroot in $SYSROOTS; do
    [ -d "$sysroot/usr/include" ] || { fail "sysroot $sysroot" "it has no usr/include" && continue; }
    try_glibc cc --sysroot="$sysroot" -no-pie -B"$sysroot/usr/lib64" -L"$sysroot/lib64" -L"$sysroot/usr/lib64" \
        -Wl,--dynamic-linker="$sysroot/lib64/ld-linux-x86-64.so.2" -Wl,-rpath,"$sysroot/lib64"
done
sed 's/^/# /' table
before=
for after in $booted; do
    [ -z "$before" ] || compare_kernels "$before" "$after"
    before=$after
done
finish
