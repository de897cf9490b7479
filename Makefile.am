ACLOCAL_AMFLAGS = -I m4
AM_CPPFLAGS = -I$(srcdir)/include $(JANSSON_CFLAGS)
AM_CFLAGS = -std=c99 -Wall -Wextra

EXTRA_DIST = LICENSE README.md bootstrap lib/walprobe.map
DISTCLEANFILES = include/walprobe_config.h

# The library. The programs and the tests link with its uninstalled twin, which hides nothing.

include_HEADERS = include/walprobe.h
pkgconfig_DATA = lib/walprobe.pc
lib_LTLIBRARIES = libwalprobe.la
noinst_LTLIBRARIES = libinternal.la

libinternal_la_SOURCES = \
	lib/base.h lib/context.c lib/names.c lib/names.h lib/quantity.c lib/quantity.h \
	lib/random.c lib/random.h lib/run.c lib/run.h lib/scratch.c lib/scratch.h lib/session.c \
	lib/session.h lib/settings.c lib/settings.h lib/text.c lib/text.h \
	lib/os/durability.c lib/os/errors.c lib/os/evidence.c lib/os/features.h lib/os/files.c \
	lib/os/gate.c lib/os/io.c lib/os/native.c lib/os/os.h \
	lib/method/method.h lib/method/prealloc.c lib/method/public.c lib/method/sync.c \
	lib/method/table.c lib/method/table.h lib/method/tree.c \
	lib/check/check.h lib/check/how_fine_is_the_clock.c lib/check/how_much_room.c \
	lib/check/is_direct_honoured.c lib/check/is_prealloc_real.c lib/check/is_sync_real.c \
	lib/check/is_the_disk_busy.c lib/check/what_does_sync_do.c lib/check/which_device.c \
	lib/check/which_filesystem.c \
	lib/timing/commits.c lib/timing/heat.c lib/timing/sample.c lib/timing/timing.h \
	lib/timing/track.c lib/timing/trees.c lib/timing/workload.c \
	lib/decide/expect.c lib/decide/expect.h lib/decide/policy.c lib/decide/policy.h \
	lib/decide/race.c lib/decide/race.h lib/decide/remarks.c lib/decide/stats.c \
	lib/decide/stats.h \
	lib/report/conf.c lib/report/configure.c lib/report/escape.c lib/report/escape.h \
	lib/report/evidence.c lib/report/formats.c lib/report/formats.h lib/report/header.c \
	lib/report/json.c lib/report/report.c lib/report/report.h lib/report/site.c \
	lib/report/tap.c lib/report/terminal.c

libwalprobe_la_SOURCES =
libwalprobe_la_LIBADD = libinternal.la
libwalprobe_la_LDFLAGS = -version-info 0:0:0 -no-undefined
EXTRA_libwalprobe_la_DEPENDENCIES = lib/walprobe.map
if HAVE_VERSION_SCRIPT
libwalprobe_la_LDFLAGS += -Wl,--version-script=$(srcdir)/lib/walprobe.map
else
libwalprobe_la_LDFLAGS += -export-symbols-regex '^walprobe_'
endif

# The command, with the parts of lib/ that only it uses.

shared_cli_sources = probes/cli.h probes/arguments.c probes/output.c probes/run_command.c \
	probes/status.c probes/supervise.c

if BUILD_COMMAND
bin_PROGRAMS = walprobe
noinst_LTLIBRARIES += libcommand.la
endif
walprobe_SOURCES = probes/walprobe.c
walprobe_LDADD = libcommand.la libinternal.la
libcommand_la_LIBADD = $(JANSSON_LIBS)
libcommand_la_SOURCES = $(shared_cli_sources) \
	lib/decide/compare.c lib/decide/compare.h lib/decide/compare_timings.c \
	lib/decide/crossover.c lib/decide/crossover.h lib/report/comparison.c \
	lib/report/comparison.h lib/report/sweep.h lib/report/sweep_axes.c \
	lib/report/sweep_svg.c lib/report/sweep_text.c lib/run_sweep.c lib/timing/sweep.c \
	probes/compare_command.c probes/show_command.c probes/stored.h probes/stored_json.c \
	probes/stored_load.c probes/stored_parse.c probes/sweep_command.c probes/sweep_command.h

# What goes to hosts.

bin_SCRIPTS = walprobize
aclocaldir = $(datadir)/aclocal
aclocal_DATA = walprobe.m4
pkgdata_DATA = walprobe-probe.c walprobe.m4 $(glue)
glue = meson.build meson_options.txt walprobe-config.cmake
EXTRA_DIST += m4/walprobe.m4 probes/flatten.awk probes/walprobe-probe.c probes/walprobize.in \
	probes/cmake/walprobe-config.cmake probes/meson/meson.build probes/meson/meson_options.txt
CLEANFILES = $(bin_SCRIPTS) $(pkgdata_DATA)

# Finishes $@.tmp with its checksum, by which walprobize tells an old copy from an edited one.
stamp = case $@ in *.c) line='/* walprobize checksum %s */\n' ;; *) line='\043 walprobize checksum %s\n' ;; esac && \
	printf "$$line" `cksum <$@.tmp | $(SED) 's/[^0-9].*//'` >>$@.tmp && mv $@.tmp $@

walprobe-probe.c: probes/walprobe-probe.c probes/flatten.awk LICENSE include/walprobe.h \
		$(libinternal_la_SOURCES) $(shared_cli_sources) Makefile
	$(AM_V_GEN)(cd $(srcdir) && $(AWK) -v licence=LICENSE -v version=$(VERSION) \
	    -f probes/flatten.awk probes/walprobe-probe.c) >$@.tmp && $(stamp)

walprobe.m4: m4/walprobe.m4
	$(AM_V_GEN)cat $(srcdir)/m4/walprobe.m4 >$@.tmp && $(stamp)

meson.build meson_options.txt: probes/meson/meson.build probes/meson/meson_options.txt
	$(AM_V_GEN)cat $(srcdir)/probes/meson/$@ >$@.tmp && $(stamp)

walprobe-config.cmake: probes/cmake/walprobe-config.cmake
	$(AM_V_GEN)cat $(srcdir)/probes/cmake/$@ >$@.tmp && $(stamp)

# Each directory goes in as text within single quotes, whatever it holds.
walprobize: probes/walprobize.in Makefile
	$(AM_V_GEN)quote() { printf '%s\n' "$$1" | $(SED) "s/'/'\\\\''/g; s/[\\&|]/\\\\&/g"; } && \
	    bin=$$(quote "$(bindir)") && data=$$(quote "$(pkgdatadir)") && \
	    $(SED) -e "s|[@]bindir@|$$bin|; s|[@]pkgdatadir@|$$data|; s|[@]VERSION@|$(VERSION)|" \
	    $(srcdir)/probes/walprobize.in >$@.tmp && chmod +x $@.tmp && mv $@.tmp $@

dist_man_MANS = doc/walprobe.1 doc/walprobe.3 doc/walprobize.1
dist_doc_DATA = doc/append-log.c doc/embedding.md doc/how-it-works.md doc/measurements.md \
	doc/packagers.md doc/power-cuts.md doc/report-format.md doc/sweep.svg doc/testers.md

include tests/local.mk
