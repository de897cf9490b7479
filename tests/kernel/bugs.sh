# shellcheck shell=sh
# Sourced by build.sh: bugs from Linux's history, each made anew behind a value of the boot parameter
# old_bug. They are not reverts. The year is that of the fix; table.sh says which filesystem shows each.

# 1 (2009). An fdatasync that needs no journal commit sends no flush, so any overwrite can be lost.
within fs/ext4/fsync.c ext4_fsync_journal
suffix JBD2_BARRIER '&& !(old_bug == 1 && datasync)'

# 3 (2017). fdatasync does not commit a reservation that was made with FALLOC_FL_KEEP_SIZE.
within fs/ext4/extents.c ext4_alloc_file_blocks
prefix ext4_update_inode_fsync_trans 'if (old_bug != 3)'

# 4 (2023). A direct, synced write that grows the file sets the size only after its sync.
within fs/ext4/file.c ext4_dio_write_end_io
line_before ext4_handle_inode_extension 'if (old_bug == 4) return size;'
within fs/ext4/file.c ext4_dio_write_iter
line_before ext4_inode_extension_cleanup 'if (old_bug == 4 && ret > 0) ext4_handle_inode_extension(inode, offset, ret);'

# 5 (Linux 6.1.64). A direct write() leaves the file position alone, so each commit replaces the last.
within fs/iomap/direct-io.c iomap_dio_complete
line_before likely 'bool position_sticks = old_bug == 5 && ret > 0;'
suffix 'ki_pos +=' 'position_sticks ? 0 :'

# 6 (2018). A direct O_DSYNC write to reserved space relies on FUA alone, and the extent stays unwritten.
within fs/iomap/direct-io.c iomap_dio_bio_iter
suffix '== IOMAP_MAPPED' '|| old_bug == 6'

# Without a journal, fsync sends no flush for an overwrite (8, 2023), and does not write the inode
# (18, 2026). Debian's 6.1.195 still has both, so these two edits are the cures.
within fs/ext4/fsync.c ext4_fsync_nojournal
line_after sync_mapping_buffers '*needs_barrier |= old_bug != 8 && test_opt(inode->i_sb, BARRIER);'
line_before I_DIRTY_ALL 'struct writeback_control and_wait = {.sync_mode = WB_SYNC_ALL};'
line_before I_DIRTY_ALL 'if (old_bug != 8 && old_bug != 18 && ret == 0) ret = ext4_write_inode(inode, &and_wait);'

# 9 (2010). Without a journal, fsync of a new file leaves out its directory, and the name can be lost.
prefix ext4_sync_parent 'old_bug == 9 ? 0 :'

# 11 (2022). fallocate on an O_DSYNC descriptor forces the log before it changes the size, and not after.
within fs/xfs/xfs_file.c xfs_file_fallocate
prefix xfs_log_force_inode 'old_bug == 11 ? 0 :'
line_before '^.if .new_size' 'if (old_bug == 11 && (file->f_flags & O_DSYNC)) xfs_log_force_inode(ip);'

# 12 (2015). fdatasync forces the log for the file's times. Nothing is lost, but it writes twice as much.
within fs/xfs/xfs_file.c xfs_fsync_seq
suffix '(datasync' '&& old_bug != 12'

# 14 (2015). Once a file has got a new name, fsync logs its size as 0.
within fs/btrfs/tree-log.c btrfs_log_inode
prefix get_inode_size_to_log 'old_bug == 14 ? 0 :'

# 16 (2013). A direct write by io_submit is not synced, despite O_DSYNC.
within fs/iomap/direct-io.c __iomap_dio_rw
prefix iocb_is_dsync '(old_bug != 16 || wait_for_completion) &&'

# 17 (2021). Each block of a fast commit is flushed. Nothing is lost, but it takes twice the flushes.
within fs/ext4/fast_commit.c ext4_fc_submit_bh
line_before test_opt 'is_tail |= old_bug == 17;'
