# What goes to hosts.

bin_SCRIPTS = walprobize
aclocaldir = $(datadir)/aclocal
aclocal_DATA = walprobe.m4
pkgdata_DATA = walprobe-probe.c walprobe.m4 stamped-walprobe.h $(other_modules)
other_modules = meson.build meson_options.txt walprobe-config.cmake walprobe.mk walprobe-header.sh
EXTRA_DIST += $(GENERATOR_INPUTS) probes/flatten.awk probes/walprobe-probe.c m4/README.md m4/walprobize.in \
	m4/cmake/walprobe-config.cmake.in m4/meson/meson.build.in m4/meson/meson_options.txt.in \
	m4/make/walprobe.mk.in m4/make/walprobe-header.sh.in m4/make/site.in
CLEANFILES = $(bin_SCRIPTS) $(pkgdata_DATA)

# Finishes $@.tmp with its checksum, by which walprobize tells an old copy from an edited one.
stamp = case $@ in *.[ch]) line='/* walprobize checksum %s */\n' ;; *) line='\043 walprobize checksum %s\n' ;; esac && \
	printf "$$line" `cksum <$@.tmp | $(SED) 's/[^0-9].*//'` >>$@.tmp && mv $@.tmp $@

walprobe-probe.c: probes/walprobe-probe.c probes/flatten.awk LICENSE include/walprobe.h \
		$(libinternal_la_SOURCES) $(front_sources) Makefile
	$(AM_V_GEN)(cd $(srcdir) && $(AWK) -v licence=LICENSE -v version=$(VERSION) \
	    -f probes/flatten.awk probes/walprobe-probe.c) >$@.tmp && $(stamp)

# Under its own name it would hide include/walprobe.h from the compiler.
stamped-walprobe.h: include/walprobe.h
	$(AM_V_GEN)cat $(srcdir)/include/walprobe.h >$@.tmp && $(stamp)

# Makes the module $@ from its template in the directory $$from.
generate = (cd $(srcdir) && $(AWK) -f m4/generate.awk $$from/$@.in) >$@.tmp && $(stamp)

walprobe.m4 $(other_modules): $(GENERATOR_INPUTS)

walprobe.m4:
	$(AM_V_GEN)from=m4 && $(generate)

meson.build meson_options.txt: m4/meson/meson.build.in m4/meson/meson_options.txt.in
	$(AM_V_GEN)from=m4/meson && $(generate)

walprobe-config.cmake: m4/cmake/walprobe-config.cmake.in
	$(AM_V_GEN)from=m4/cmake && $(generate)

walprobe.mk walprobe-header.sh: m4/make/walprobe.mk.in m4/make/walprobe-header.sh.in m4/make/site.in
	$(AM_V_GEN)from=m4/make && $(generate)

# Each directory goes in as text within single quotes, whatever it holds.
walprobize: m4/walprobize.in Makefile
	$(AM_V_GEN)quote() { printf '%s\n' "$$1" | $(SED) "s/'/'\\\\''/g; s/[\\&|]/\\\\&/g"; } && \
	    bin=$$(quote "$(bindir)") && data=$$(quote "$(pkgdatadir)") && \
	    $(SED) -e "s|[@]bindir@|$$bin|; s|[@]pkgdatadir@|$$data|; s|[@]VERSION@|$(VERSION)|" \
	    $(srcdir)/m4/walprobize.in >$@.tmp && chmod +x $@.tmp && mv $@.tmp $@
