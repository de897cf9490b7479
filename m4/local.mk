# What goes to hosts.

bin_SCRIPTS = walprobize
aclocaldir = $(datadir)/aclocal
aclocal_DATA = walprobe.m4
pkgdata_DATA = walprobe-probe.c walprobe.m4 $(glue)
glue = meson.build meson_options.txt walprobe-config.cmake
EXTRA_DIST += m4/walprobe.m4 probes/flatten.awk probes/walprobe-probe.c m4/walprobize.in \
	m4/cmake/walprobe-config.cmake m4/meson/meson.build m4/meson/meson_options.txt
CLEANFILES = $(bin_SCRIPTS) $(pkgdata_DATA)

# Finishes $@.tmp with its checksum, by which walprobize tells an old copy from an edited one.
stamp = case $@ in *.c) line='/* walprobize checksum %s */\n' ;; *) line='\043 walprobize checksum %s\n' ;; esac && \
	printf "$$line" `cksum <$@.tmp | $(SED) 's/[^0-9].*//'` >>$@.tmp && mv $@.tmp $@

walprobe-probe.c: probes/walprobe-probe.c probes/flatten.awk LICENSE include/walprobe.h \
		$(libinternal_la_SOURCES) $(front_sources) Makefile
	$(AM_V_GEN)(cd $(srcdir) && $(AWK) -v licence=LICENSE -v version=$(VERSION) \
	    -f probes/flatten.awk probes/walprobe-probe.c) >$@.tmp && $(stamp)

walprobe.m4: m4/walprobe.m4
	$(AM_V_GEN)cat $(srcdir)/m4/walprobe.m4 >$@.tmp && $(stamp)

meson.build meson_options.txt: m4/meson/meson.build m4/meson/meson_options.txt
	$(AM_V_GEN)cat $(srcdir)/m4/meson/$@ >$@.tmp && $(stamp)

walprobe-config.cmake: m4/cmake/walprobe-config.cmake
	$(AM_V_GEN)cat $(srcdir)/m4/cmake/$@ >$@.tmp && $(stamp)

# Each directory goes in as text within single quotes, whatever it holds.
walprobize: m4/walprobize.in Makefile
	$(AM_V_GEN)quote() { printf '%s\n' "$$1" | $(SED) "s/'/'\\\\''/g; s/[\\&|]/\\\\&/g"; } && \
	    bin=$$(quote "$(bindir)") && data=$$(quote "$(pkgdatadir)") && \
	    $(SED) -e "s|[@]bindir@|$$bin|; s|[@]pkgdatadir@|$$data|; s|[@]VERSION@|$(VERSION)|" \
	    $(srcdir)/m4/walprobize.in >$@.tmp && chmod +x $@.tmp && mv $@.tmp $@
