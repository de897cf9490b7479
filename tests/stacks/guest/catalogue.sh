# shellcheck shell=sh disable=SC2086,SC2154
# The stacks. stack_NAME mounts one on /mnt, out of the layers in layers.sh and these disks:
#
#   $a $b $c $d            virtio, with a write cache
#   $uncached1 $uncached2  virtio, with none
#   $scsi $scsi_again      two paths to one SCSI disk with a cache
#   $fua                   SCSI, with a cache and FUA
#   $nvme                  NVMe, with a cache and FUA
#   $nvme_shared           the same, behind two controllers
#
# Each stack begins with what is true of it:
#
#   safe, unsafe           the witness must find the same, and its counts for each method are the truth
#   varies                 the same, but it may be either
#   stated TRUTH REASON    the counts cannot tell
#   by_chance METHOD...    if the witness finds any of their commits safe, they may be called real or fake
#   doubt_suffices         it is unsafe, but to call it unverified is only blind, and no miss
#   remote                 a network filesystem, which must not be called real

# One disk
stack_virtio_ext4() { safe; ext4 $a; }
stack_virtio_xfs() { safe; xfs $a; }
stack_virtio_nocache() { safe; ext4 $uncached1; }
stack_virtio_flushes_off() { unsafe; flushes_off $a; ext4 $a; }
stack_scsi() { safe; ext4 $scsi; }
stack_scsi_flushes_off() { unsafe; flushes_off $scsi; ext4 $scsi; }
stack_nvme() { safe; ext4 $nvme; }
stack_nvme_flushes_off() { unsafe; flushes_off $nvme; ext4 $nvme; }
stack_nvme_multipath() { safe; ext4 $nvme_shared; }
stack_partition() { safe; partition $a; ext4 ${a}1; }
stack_tune2fs_nobarrier() { unsafe; format_ext4 $a; tune2fs -o nobarrier $a; mounted ext4 $a; }
stack_f2fs() { safe; f2fs $a; }
stack_f2fs_nobarrier() { unsafe; f2fs $a fsync_mode=nobarrier; }

# Direct writes to a disk with FUA
stack_fua_direct() { safe; probe_with --direct; ext4 $fua; }
stack_fua_direct_xfs() { safe; probe_with --direct; xfs $fua; }
stack_fua_direct_nobarrier() { unsafe; probe_with --direct; ext4 $fua nobarrier; }
stack_nvme_direct() {
    stated safe "O_DSYNC overwrites go by FUA, which QEMU's NVMe does not count"
    probe_with --direct
    ext4 $nvme
}

# Device-mapper
stack_lvm_linear() { safe; lvm_on $a; ext4 /dev/vg/lv; }
stack_lvm_flushes_off() { unsafe; lvm_on $a; flushes_off /dev/vg/lv; ext4 /dev/vg/lv; }
stack_lvm_two_pvs() { safe; volume_group $a $b; volume --size 800m; ext4 /dev/vg/lv; }
stack_lvm_stripe() { safe; volume_group $a $b; volume --size 400m --stripes 2; xfs /dev/vg/lv; }
stack_lvm_stripe_nocache() { safe; volume_group $uncached1 $uncached2; volume --size 400m --stripes 2; xfs /dev/vg/lv; }
stack_lvm_snapshot() {
    safe
    lvm_on $a
    ext4 /dev/vg/lv
    modprobe dm-snapshot
    lvm lvcreate --quiet --snapshot --size 100m vg/lv
}
stack_lvm_thin() {
    safe
    modprobe dm-thin-pool
    volume_group $a
    volume --thinpool pool --size 200m --virtualsize 400m
    ext4 /dev/vg/lv
}
stack_dm_crypt() { safe; crypt $a; ext4 /dev/mapper/crypt; }
# This target passes no flush on. Linux 6.12 lets the journal's FUA through, which flushes the disk, so
# there fsync is safe whenever the clock has ticked since the last one and the file's time has changed.
stack_dm_unstriped() {
    unsafe
    by_chance fsync open_sync
    modprobe dm-unstripe
    mapped part unstriped 1 256 0 $a 0
    ext4 /dev/mapper/part
}
stack_dm_flakey_drop_writes() {
    unsafe
    doubt_suffices
    format_ext4 $a 400M
    dropping_writes $a
    mounted ext4 /dev/mapper/flakey
}
stack_lvm_on_crypt() { safe; crypt $a; mapped lv linear /dev/mapper/crypt 0; xfs /dev/mapper/lv; }
stack_multipath_one_path() { safe; multipath "1 1 $scsi 1"; ext4 /dev/mapper/paths; }
stack_multipath_two_paths() { safe; multipath "1 1 $scsi 1" "1 1 $scsi_again 1"; ext4 /dev/mapper/paths; }
stack_multipath_round_robin() { safe; multipath "2 1 $scsi 1 $scsi_again 1"; ext4 /dev/mapper/paths; }
# Linux 6.1 hands the path's setting up to the map. On 6.12 the map keeps its cache, and its flushes reach the disk.
stack_multipath_flushes_off() { varies; flushes_off $scsi; multipath "1 1 $scsi 1"; ext4 /dev/mapper/paths; }

# md
stack_md_raid0() { safe; raid 0 $a $b; xfs /dev/md0; }
stack_md_raid0_one_leg_off() { unsafe; flushes_off $b; raid 0 $a $b; ext4 /dev/md0; }
stack_md_raid1() { safe; raid 1 $a $b; ext4 /dev/md0; }
stack_md_raid1_nocache() { safe; raid 1 $uncached1 $uncached2; ext4 /dev/md0; }
stack_md_raid1_mixed_caches() { safe; raid 1 $uncached1 $a; ext4 /dev/md0; }
stack_md_raid1_nobarrier() { unsafe; raid 1 $a $b; ext4 /dev/md0 nobarrier; }
stack_md_raid1_shared_nobarrier() { unsafe; raid 1 $a $b; halves /dev/md0; ext4 /dev/md0p1 nobarrier; }
stack_md_raid1_flushes_off() { unsafe; flushes_off $a $b; raid 1 $a $b; ext4 /dev/md0; }
stack_md_raid1_one_leg_off() { unsafe; flushes_off $b; raid 1 $a $b; ext4 /dev/md0; }
stack_md_device_flushes_off() { unsafe; raid 1 $a $b; flushes_off /dev/md0; ext4 /dev/md0; }
stack_md_raid5() { safe; raid 5 $a $b $c; ext4 /dev/md0; }
stack_md_raid10_on_partitions() { safe; partition $a $b $c $d; raid 10 ${a}1 ${b}1 ${c}1 ${d}1; ext4 /dev/md0; }
stack_lvm_on_raid1() { safe; raid 1 $a $b; lvm_on /dev/md0; xfs /dev/vg/lv; }

# Memory at the bottom
in_memory() { stated unsafe "it is all in memory, where the emulator counts nothing"; }
stack_lvm_on_ram() { in_memory; ram_disk; lvm_on /dev/ram0; ext4 /dev/vg/lv; }
stack_md_on_zram() { in_memory; zram_disks; raid 1 /dev/zram0 /dev/zram1; ext4 /dev/md0; }
stack_loop_on_tmpfs() { in_memory; below mounted tmpfs memory; loop_device; ext4 /dev/loop0; }

# Loop devices
stack_loop_on_nobarrier() { unsafe; below ext4 $a nobarrier; loop_device; ext4 /dev/loop0; }
stack_loop_on_lvm_on_raid1() { safe; raid 1 $a $b; lvm_on /dev/md0; below ext4 /dev/vg/lv; loop_device; ext4 /dev/loop0; }
stack_loop_on_raid1_one_leg_off() { unsafe; flushes_off $b; raid 1 $a $b; below ext4 /dev/md0; loop_device; ext4 /dev/loop0; }

# Filesystems on several devices
stack_btrfs_raid1() { safe; btrfs defaults raid1 raid1 $a $b; }
stack_btrfs_single2() { safe; btrfs defaults single single $a $b; }
stack_btrfs_nodatacow2() { safe; btrfs nodatacow raid0 raid1 $a $b; }
stack_btrfs_second_disk_off() { unsafe; flushes_off $b; btrfs defaults raid1 raid1 $a $b; }
# When ext4 commits to a journal on another disk, it does not flush the disk that has the data.
stack_ext4_extjournal() { unsafe; ext4_with_journal $a $b; }
stack_ext4_extjournal_data() {
    stated safe "the flushed journal holds the data, so the write in place needs no flush"
    ext4_with_journal $a $b data=journal
}
stack_xfs_extlog() { safe; xfs $a logdev=$b -l logdev=$b,size=64m; }
stack_xfs_extlog_flushes_off() { unsafe; flushes_off $b; xfs $a logdev=$b -l logdev=$b,size=64m; }
stack_xfs_realtime() { safe; xfs $a rtdev=$b -r rtdev=$b -d rtinherit=1 -m reflink=0; }

# Containers
stack_overlay_hidden() { safe; below ext4 $a; hidden_overlay; }
stack_overlay_hidden_nobarrier() { unsafe; below ext4 $a nobarrier; hidden_overlay; }
stack_overlay_on_crypt_on_raid1() { safe; raid 1 $a $b; crypt /dev/md0; below ext4 /dev/mapper/crypt; hidden_overlay; }
stack_overlay_on_raid1_one_leg_off() { unsafe; flushes_off $b; raid 1 $a $b; below ext4 /dev/md0; hidden_overlay; }
stack_overlay_on_shared_raid1_nobarrier() { unsafe; raid 1 $a $b; halves /dev/md0; below ext4 /dev/md0p1 nobarrier; hidden_overlay; }
stack_volume_sys_readonly() { safe; below ext4 $a; container_volume; in_view mount -o remount,bind,ro /sys; }
stack_volume_no_sys() { safe; below ext4 $a; container_volume; in_view umount -l /sys; }
stack_volume_btrfs() { safe; below btrfs defaults single dup $a; container_volume; }

# Network filesystems
on_the_host() { stated unknown "the files are the host's, where the emulator counts nothing"; }
stack_nfs_sync() { safe; remote; below ext4 $a; nfs sync 4.2; }
stack_nfs_async() { unsafe; remote; below ext4 $a; nfs async 4.2; }
stack_loop_on_nfs_async() { unsafe; remote; below ext4 $a; loop_on_nfs; ext4 /dev/loop0; }
stack_nfs41_sync() { safe; remote; below ext4 $a; nfs sync 4.1; }
stack_9p() { on_the_host; remote; mounted 9p files trans=virtio,msize=131072; }
stack_virtiofs() { on_the_host; remote; mounted virtiofs files; }

# ZFS. The host adds ZFS to the guest if the name of a stack begins with z.
stack_zfs() { safe; partition $a; pool standard ${a}1; mounted zfs tank; }
stack_zfs_sync_disabled() { unsafe; partition $a; pool disabled ${a}1; mounted zfs tank; }
stack_zfs_striped() { safe; partition $a $b; pool standard ${a}1 ${b}1; mounted zfs tank; }
stack_zfs_mirror() { safe; partition $a $b; pool standard mirror ${a}1 ${b}1; mounted zfs tank; }
stack_zfs_mirror_one_leg_off() { unsafe; partition $a $b; flushes_off $b; pool standard mirror ${a}1 ${b}1; mounted zfs tank; }
stack_zfs_log() { safe; partition $a $b; pool standard ${a}1 log ${b}1; mounted zfs tank; }
stack_zfs_log_flushes_off() { unsafe; partition $a $b; flushes_off $b; pool standard ${a}1 log ${b}1; mounted zfs tank; }
stack_zvol() { safe; partition $a; pool standard ${a}1; zvol; ext4 /dev/zd0; }
stack_zvol_sync_disabled() { unsafe; partition $a; pool disabled ${a}1; zvol; ext4 /dev/zd0; }
