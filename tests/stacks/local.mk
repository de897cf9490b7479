# Real storage stacks in a QEMU guest. run.sh says at its top which variables it takes; make passes
# them on from its command line.

EXTRA_DIST += tests/stacks/build-zfs.sh tests/stacks/classify.jq tests/stacks/debian.sh \
	tests/stacks/guest tests/stacks/machine.sh tests/stacks/run.sh tests/stacks/table.awk \
	tests/stacks/witness.c

run_stacks = $(SHELL) $(srcdir)/tests/stacks/run.sh
quick_stacks = virtio-flushes-off nvme-multipath multipath-one-path lvm-stripe md-raid1-one-leg-off \
	loop-on-nobarrier overlay-hidden
crowded_stacks = virtio-ext4 overlay-hidden md-raid1 md-raid1-one-leg-off md-raid1-nobarrier \
	md-raid1-shared-nobarrier overlay-on-shared-raid1-nobarrier

check-stacks: all
	@$(test_environment) $(run_stacks) judge

check-stacks-quick: all
	@$(test_environment) KERNELS="$${KERNELS:-linux-image-amd64}" MOST_BLIND=0 \
	    STACKS='$(quick_stacks)' $(run_stacks) judge

check-stacks-crowded: all
	@$(test_environment) STACKS="$${STACKS:-$(crowded_stacks)}" $(run_stacks) crowd

run-on-stacks: all
	@$(test_environment) STACKS="$${STACKS:-virtio-ext4}" $(run_stacks) shell

capture-stacks: all
	@$(test_environment) $(run_stacks) capture

list-stacks:
	@$(test_environment) $(run_stacks) list

.PHONY: capture-stacks check-stacks check-stacks-crowded check-stacks-quick list-stacks run-on-stacks
