# make check needs no root. What mounts is in make check-lab.

TEST_EXTENSIONS = .sh
LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(top_srcdir)/build-aux/tap-driver.sh
LOG_COMPILER = $(SHELL) $(srcdir)/tests/unit/tap.sh
SH_LOG_DRIVER = $(LOG_DRIVER)
SH_LOG_COMPILER = $(SHELL)
test_environment = SRC='$(abs_top_srcdir)' BUILD='$(abs_top_builddir)' MAKE='$(MAKE)'; \
	export SRC BUILD MAKE;
AM_TESTS_ENVIRONMENT = $(test_environment)

unit_tests = tests/bin/api
if ON_LINUX
unit_tests += tests/bin/method
endif
check_PROGRAMS = tests/bin/append-log tests/bin/old-host
tests_bin_append_log_SOURCES = examples/append-log.c
tests_bin_append_log_CPPFLAGS = -Iinclude -I$(srcdir)/include
tests_bin_append_log_LDADD = libwalprobe.la
tests_bin_append_log_LDFLAGS = -pthread
tests_bin_old_host_SOURCES = tests/tools/old-host.c
tests_bin_old_host_LDADD = libwalprobe.la

if HAVE_CMOCKA
check_PROGRAMS += $(unit_tests)
unit_tests_here = $(unit_tests)
if BUILD_COMMAND
check_PROGRAMS += tests/bin/learn tests/bin/receipts tests/bin/text
unit_tests_here += tests/bin/learn tests/bin/receipts tests/bin/text
endif
endif
AM_CPPFLAGS += $(CMOCKA_CFLAGS)
LDADD = libinternal.la $(CMOCKA_LIBS)
tests_bin_api_SOURCES = tests/unit/api.c
tests_bin_api_LDADD = libwalprobe.la $(CMOCKA_LIBS)
tests_bin_api_LDFLAGS = -pthread
tests_bin_learn_SOURCES = tests/unit/learn.c
tests_bin_learn_LDADD = libcommand.la $(LDADD)
tests_bin_method_SOURCES = tests/unit/method/bench.c tests/unit/method/bench.h \
	tests/unit/method/commits.c tests/unit/method/libc.c tests/unit/method/segments.c \
	tests/unit/method/recycling.c tests/unit/method/systems.c tests/unit/method/trees.c
tests_bin_method_LDADD = $(LDADD) -ldl
tests_bin_receipts_SOURCES = tests/unit/receipts.c
tests_bin_receipts_LDADD = libcommand.la $(LDADD)
tests_bin_text_SOURCES = tests/unit/text.c tests/unit/unit.h
tests_bin_text_LDADD = libcommand.la $(LDADD)

# These run on the modelled kernel, whose objects must be in the program itself to stand in for libc.
model = tests/unit/model/descriptors.c tests/unit/model/disk.c tests/unit/model/fortified.c \
	tests/unit/model/kernel.h tests/unit/model/listings.c tests/unit/model/paths.c \
	tests/unit/model/process.c tests/unit/model/sim.c tests/unit/model/sim.h \
	tests/unit/model/syncs.c tests/unit/model/tree.c
rows = tests/unit/probes/rows.c tests/unit/probes/rows.h $(model)
modelled_tests = \
	tests/bin/caches tests/bin/disks tests/bin/evidence tests/bin/imitation tests/bin/mounts \
	tests/bin/real tests/bin/run tests/bin/scratch tests/bin/search tests/bin/space \
	tests/bin/steps tests/bin/expect tests/bin/remarks tests/bin/report tests/bin/summary \
	tests/bin/working
tests_bin_caches_SOURCES = tests/unit/probes/caches.c $(rows)
tests_bin_disks_SOURCES = tests/unit/probes/disks.c $(model)
tests_bin_evidence_SOURCES = tests/unit/probes/evidence.c $(rows)
tests_bin_imitation_SOURCES = tests/unit/probes/imitation.c $(model)
tests_bin_mounts_SOURCES = tests/unit/probes/mounts.c $(model)
tests_bin_real_SOURCES = tests/unit/probes/real.c $(rows)
tests_bin_run_SOURCES = tests/unit/probes/run.c $(model)
tests_bin_scratch_SOURCES = tests/unit/probes/scratch.c $(model)
tests_bin_search_SOURCES = tests/unit/probes/search.c $(model)
tests_bin_space_SOURCES = tests/unit/probes/space.c $(model)
tests_bin_steps_SOURCES = tests/unit/probes/steps.c $(model)
tests_bin_expect_SOURCES = tests/unit/report/expect.c $(rows)
tests_bin_remarks_SOURCES = tests/unit/report/remarks.c $(rows)
tests_bin_report_SOURCES = tests/unit/report/report.c $(rows)
tests_bin_summary_SOURCES = tests/unit/report/summary.c $(rows)
tests_bin_working_SOURCES = tests/unit/report/working.c $(model)
# And this one on the real kernel.
tests_bin_system_SOURCES = tests/unit/probes/system.c
tests_bin_system_LDADD = $(LDADD) -ldl

if HAVE_CMOCKA
if ON_LINUX
check_PROGRAMS += $(modelled_tests) tests/bin/system
unit_tests_here += $(modelled_tests) tests/bin/system
endif
endif

# Tools for the shell tests. The preloaded library takes none of the user's flags, since a
# sanitizer's would break the programs that it is loaded into.
if ON_LINUX
check_PROGRAMS += tests/bin/committer tests/bin/ledger tests/bin/neighbour tests/bin/sandbox tests/bin/ticking
check_DATA = tests/bin/preload.so
if HAVE_FUSE
check_PROGRAMS += tests/bin/labdisk tests/bin/netfs
endif
endif
tests_bin_committer_SOURCES = tests/tools/committer.c
tests_bin_committer_LDADD =
tests_bin_labdisk_SOURCES = tests/lab/labdisk.c
tests_bin_labdisk_LDADD = libdisk.la libinternal.la
tests_bin_ledger_SOURCES = tests/lab/ledger.c
tests_bin_ledger_LDADD = libinternal.la -ldl -lpthread
tests_bin_neighbour_SOURCES = tests/tools/neighbour.c
tests_bin_neighbour_LDADD =
tests_bin_sandbox_SOURCES = tests/tools/sandbox.c
tests_bin_sandbox_LDADD = libinternal.la
tests_bin_netfs_SOURCES = tests/tools/netfs.c
tests_bin_netfs_CPPFLAGS = $(FUSE_CFLAGS) -D_FILE_OFFSET_BITS=64
tests_bin_netfs_LDADD = $(FUSE_LIBS)
tests_bin_ticking_SOURCES = tests/tools/ticking.c
tests_bin_ticking_CPPFLAGS = $(tests_bin_append_log_CPPFLAGS)
tests_bin_ticking_LDADD = libwalprobe.la

tests/bin/preload.so: tests/tools/preload.c
	$(AM_V_CC)$(MKDIR_P) tests/bin && \
	    $(CC) $(AM_CFLAGS) -O1 -shared -fPIC -pthread -o $@ $(srcdir)/tests/tools/preload.c

cli_tests = tests/cli/advice.sh tests/cli/clients.sh \
	tests/cli/compare.sh tests/cli/cut.sh tests/cli/example.sh tests/cli/exports.sh tests/cli/failing.sh tests/cli/guest.sh \
	tests/cli/first-line.sh \
	tests/cli/harmless.sh tests/cli/latency.sh tests/cli/layers.sh tests/cli/learn.sh \
	tests/cli/output.sh tests/cli/released.sh tests/cli/run.sh tests/cli/show.sh
# The longest come first, so that a parallel run ends sooner.
host_tests = tests/hosts/options.sh tests/hosts/packagers.sh tests/hosts/embedding.sh \
	tests/hosts/builders.sh tests/hosts/macros.sh tests/hosts/library.sh tests/hosts/make.sh \
	tests/hosts/tables.sh tests/hosts/targets.sh tests/hosts/walprobize.sh \
	tests/hosts/header.sh tests/hosts/site-files.sh tests/hosts/command.sh tests/hosts/subproject.sh
lab_tests = tests/lab/busy.sh tests/lab/crash.sh tests/lab/combinations.sh tests/lab/doubts.sh \
	tests/lab/cuts.sh tests/lab/devices.sh tests/lab/durable.sh tests/lab/evidence.sh \
	tests/lab/filesystems.sh tests/lab/gvisor.sh tests/lab/hazards.sh tests/lab/history.sh \
	tests/lab/learn.sh tests/lab/liars.sh tests/lab/network.sh tests/lab/owners.sh tests/lab/power-cut.sh \
	tests/lab/regressions.sh tests/lab/server.sh tests/lab/threads.sh

TESTS = $(unit_tests_here) $(cli_tests) $(host_tests)
EXTRA_DIST += $(cli_tests) $(host_tests) $(lab_tests) tests/bench tests/fixtures tests/mutants \
	tests/hosts/debian.sh tests/hosts/host.sh tests/hosts/options.table tests/hosts/postgres.sh tests/hosts/projects \
	tests/hosts/trees.sh tests/hosts/upgrade.sh tests/lab/cells.sh tests/lab/lab.sh tests/lab/power-cuts.table \
	tests/lab/crowd.sh tests/lab/matrix.sh tests/lab/postgres.sh tests/tap.sh tests/tools/preload.c \
	tests/unit/tap.sh
CLEANFILES += tests/bin/preload.so power-cuts.table lab.log $(lab_tests:.sh=.log) $(lab_tests:.sh=.trs)

# One at a time: they share a disk.
check-lab: all $(check_PROGRAMS) $(check_DATA)
	MAKEFLAGS= $(MAKE) check-TESTS TESTS='$(lab_tests)' TEST_SUITE_LOG=lab.log

# The longer suites are scripts of their own; each says at its top what it takes.
check-postgres: all $(check_DATA)
	@$(test_environment) PG_SOURCE="$(PG_SOURCE)" $(SHELL) $(srcdir)/tests/hosts/postgres.sh

check-trees: all
	@$(test_environment) LMDB_SOURCE="$(LMDB_SOURCE)" LEVELDB_SOURCE="$(LEVELDB_SOURCE)" \
	    DQLITE_SOURCE="$(DQLITE_SOURCE)" GDBM_SOURCE="$(GDBM_SOURCE)" \
	    $(SHELL) $(srcdir)/tests/hosts/trees.sh

check-debian: all
	@$(test_environment) GDBM_SOURCE="$(GDBM_SOURCE)" ONLY="$(ONLY)" $(SHELL) $(srcdir)/tests/hosts/debian.sh

check-upgrade: all
	@$(test_environment) OLD_SOURCE="$(OLD_SOURCE)" $(SHELL) $(srcdir)/tests/hosts/upgrade.sh

check-matrix: all $(check_PROGRAMS) $(check_DATA)
	@$(test_environment) KERNELS="$(KERNELS)" SYSROOTS="$(SYSROOTS)" $(SHELL) $(srcdir)/tests/lab/matrix.sh

check-mutants: all $(check_LTLIBRARIES) $(check_PROGRAMS) $(check_DATA)
	@$(test_environment) ONLY="$(ONLY)" COMPILE='$(CC) -std=c99 -I$(abs_top_srcdir)/include' \
	    LINK='$(CC) $(CFLAGS) $(LDFLAGS)' LIBS='$(CMOCKA_LIBS) $(JANSSON_LIBS) $(URING_LIBS) -lpthread $(LIBS)' \
	    $(SHELL) $(abs_top_srcdir)/tests/mutants/run.sh

check-oracle: all $(check_PROGRAMS) $(check_DATA)
	@$(test_environment) $(SHELL) $(srcdir)/tests/bench/oracle.sh

# Many power cuts, and the library's own on a disk that keeps a random part of its cache.
check-cuts: all $(check_PROGRAMS) $(check_DATA)
	@$(test_environment) CUTS=$${CUTS:-100} $(SHELL) $(srcdir)/tests/lab/cuts.sh
	@$(test_environment) LAB_TEAR=1 $(SHELL) $(srcdir)/tests/lab/durable.sh

BENCHES = cost logs steadiness steady-load busy-disk sight margins regressions engines clients advice cut-peer
bench: all $(check_PROGRAMS) $(check_DATA)
	@$(test_environment) missed=0; for bench in $(BENCHES); do \
	    RUNS="$(RUNS)" $(SHELL) $(srcdir)/tests/bench/$$bench.sh || missed=1; done; exit $$missed

clean-local:
	rm -rf matrix oracle bench-results stacks

.PHONY: bench check-cuts check-debian check-lab check-matrix check-mutants check-oracle check-postgres check-trees check-upgrade

include tests/kernel/local.mk
include tests/unit/races.mk
include tests/stacks/local.mk
include tests/drive/local.mk
