# The modelled drive with FUA, and the other tests that need a guest which runs this machine's programs.

if ON_LINUX
check_PROGRAMS += tests/bin/drive
endif
tests_bin_drive_SOURCES = tests/drive/drive.c
tests_bin_drive_LDADD = libdisk.la libinternal.la
EXTRA_DIST += tests/drive/cuts.sh tests/drive/devices.sh tests/drive/engines.sh tests/drive/guest \
	tests/drive/journals.sh tests/drive/load.sh tests/drive/machine.sh

check-drive: all $(check_PROGRAMS)
	@$(test_environment) $(SHELL) $(srcdir)/tests/drive/load.sh

bench-drive: all $(check_PROGRAMS) $(check_DATA)
	@$(test_environment) $(SHELL) $(srcdir)/tests/drive/engines.sh

check-guest-cuts: all $(check_PROGRAMS)
	@$(test_environment) $(SHELL) $(srcdir)/tests/drive/cuts.sh

check-guest-devices: all $(check_PROGRAMS) $(check_DATA)
	@$(test_environment) $(SHELL) $(srcdir)/tests/drive/devices.sh
	@$(test_environment) $(SHELL) $(srcdir)/tests/drive/journals.sh

.PHONY: bench-drive check-drive check-guest-cuts check-guest-devices
