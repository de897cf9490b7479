# Tests that boot other kernels with walprobe-guest. They take too long for CI.

EXTRA_DIST += tests/kernel/bugs.sh tests/kernel/build.sh tests/kernel/guest.sh tests/kernel/table.sh
OLD_KERNEL = $(abs_top_builddir)/old-kernel

check-guest: all
	@$(test_environment) $(SHELL) $(srcdir)/tests/kernel/guest.sh

old-kernel:
	$(SHELL) $(srcdir)/tests/kernel/build.sh '$(OLD_KERNEL)'

check-kernels: all
	@$(test_environment) OLD_KERNEL='$(OLD_KERNEL)' $(SHELL) $(srcdir)/tests/kernel/table.sh

.PHONY: check-guest check-kernels old-kernel
