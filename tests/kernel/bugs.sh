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

# A model that had not seen crash-test chose the rest.

# 30 (2012). fdatasync does not commit a new size if nothing else changed, as in an append within a block.
within fs/ext4/inode.c ext4_do_update_inode
prefix 'READ_ONCE(ei->i_disksize)' 'old_bug != 30 &&'

# 31 (2011). If another thread has already asked for the journal commit, fsync flushes and does not wait.
within fs/ext4/fsync.c ext4_fsync_journal
line_before ext4_fc_commit 'if (old_bug == 31 && tid_geq(READ_ONCE(journal->j_commit_request), commit_tid)) { *needs_barrier = true; return 0; }'

# 32 (2011). Direct writes in flight to parts of one unwritten block each zero the other's part.
within fs/ext4/file.c ext4_dio_write_iter
prefix 'ext4_unaligned_io(' '(old_bug != 32 || is_sync_kiocb(iocb)) &&'

# 33 (2014). A synced, buffered O_APPEND write syncs the range at the old file position, not at the end.
within fs/ext4/file.c ext4_buffered_write_iter
line_before 'inode_lock(' 'loff_t asked_at = iocb->ki_pos;'
line_before generic_write_sync 'if (old_bug == 33 && iocb_is_dsync(iocb)) return vfs_fsync_range(iocb->ki_filp, asked_at, asked_at + ret - 1, !(iocb->ki_flags & IOCB_SYNC)) ?: ret;'

# 34 (2014). msync takes the address for the file offset, and so syncs a range far beyond the data.
within mm/msync.c SYSCALL_DEFINE3
line_before 'fend =' 'if (old_bug == 34) fstart += vma->vm_start;'

# 35 (2019). A direct O_DSYNC write that grows the file within its last block relies on FUA alone,
# and the size is lost.
within fs/xfs/xfs_iomap.c xfs_direct_write_iomap_begin
prefix 'offset + length > i_size_read' 'old_bug != 35 &&'

# 36 (2011). With an external log, an fdatasync that needs no log write does not flush the data device.
within fs/xfs/xfs_file.c xfs_file_fsync
prefix 'mp->m_logdev_targp !=' 'old_bug != 36 &&'

# 37 (2017). fsync counts another thread's log write as its flush, though that flush came before its data.
within fs/xfs/xfs_log.c xlog_force_lsn
line_before 'flags & XFS_LOG_SYNC' 'if (old_bug == 37 && log_flushed && iclog->ic_state != XLOG_STATE_ACTIVE && iclog->ic_state != XLOG_STATE_DIRTY) *log_flushed = 1;'

# 38 (2018). After an fsync, log replay drops the space that is reserved beyond the end of the file.
within fs/btrfs/tree-log.c btrfs_log_prealloc_extents
suffix 'BTRFS_INODE_PREALLOC)' '|| old_bug == 38'

# 39 (2015). fallocate over space that is already reserved grows the file in memory only, and fsync
# sees nothing to do. The second edit takes out the later update of the times, which would hide it.
within fs/btrfs/file.c btrfs_fallocate_update_isize
prefix 'btrfs_update_inode(' 'old_bug == 39 ? 0 :'
within fs/btrfs/file.c btrfs_fallocate
prefix 'file_modified(' 'old_bug == 39 ? 0 :'

# 40 (2016). Rename a file, create another under its old name and fsync that: log replay deletes the first.
within fs/btrfs/tree-log.c copy_inode_items_to_log
prefix btrfs_check_ref_name_override 'old_bug == 40 ? 0 :'

# 41 (2022). A direct O_DSYNC write that is queued without blocking, as io_uring tries first, is not synced.
within fs/btrfs/inode.c btrfs_dio_write
suffix IOMAP_DIO_PARTIAL '| (old_bug == 41 && (iocb->ki_flags & IOCB_NOWAIT) ? IOMAP_DIO_NOSYNC : 0)'

# 42 (2011). Without a journal, fsync of a new file writes its directory's blocks but not that
# directory's inode, so a name in a newly added block is lost.
within fs/ext4/fsync.c ext4_sync_parent
prefix sync_inode_metadata 'old_bug == 42 ? 0 :'
