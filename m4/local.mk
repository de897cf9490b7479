# What goes to hosts.

bin_SCRIPTS = walprobize
aclocaldir = $(datadir)/aclocal
aclocal_DATA = walprobe.m4 walprobe-command.m4
pkgdata_DATA = walprobe-probe.c walprobe-lean.c walprobe.m4 stamped-walprobe.h $(other_modules)
dist_pkgdata_DATA = m4/postgresql/walprobe-postgresql.h
# Meson's are made in a directory, since the top of a tarball has files of those names.
other_modules = meson/meson.build meson/meson_options.txt walprobe-config.cmake \
	walprobe-config-version.cmake walprobe.mk walprobe-header.sh walprobe-command.m4
templates = m4/meson/meson.build.in m4/meson/meson_options.txt.in m4/cmake/walprobe-config.cmake.in \
	m4/cmake/walprobe-config-version.cmake.in m4/make/walprobe.mk.in m4/cmake/no-shell.cmake.in \
	m4/meson/no-shell.build.in m4/script/walprobe-header.sh.in m4/script/site-files.in \
	m4/autoconf/walprobe-command.m4.in m4/cmake/CMakeLists.txt.in
single_file_inputs = probes/parts.c probes/flatten.awk probes/reply.c probes/site.c probes/answers.h probes/main.c
EXTRA_DIST += $(GENERATOR_INPUTS) $(templates) $(single_file_inputs) probes/walprobe-probe.c m4/walprobize.in
CLEANFILES = $(bin_SCRIPTS) $(pkgdata_DATA)

# Finishes $@.tmp with its checksum, by which walprobize tells an old copy from an edited one.
stamp = case $@ in *.[ch]) line='/* walprobize checksum %s */\n' ;; *) line='\043 walprobize checksum %s\n' ;; esac && \
	printf "$$line" `cksum <$@.tmp | $(SED) 's/[^0-9].*//'` >>$@.tmp && mv $@.tmp $@

walprobe-probe.c walprobe-lean.c: probes/walprobe-probe.c probes/walprobe-lean.c $(single_file_inputs) \
		LICENSE include/walprobe.h $(libinternal_la_SOURCES) $(front_sources) Makefile
	$(AM_V_GEN)(cd $(srcdir) && $(AWK) -v licence=LICENSE -v version=$(VERSION) \
	    -f probes/flatten.awk probes/$@) >$@.tmp && $(stamp)

# Under its own name it would hide include/walprobe.h from the compiler.
stamped-walprobe.h: include/walprobe.h
	$(AM_V_GEN)cat $(srcdir)/include/walprobe.h >$@.tmp && $(stamp)

walprobe.m4 $(other_modules): $(GENERATOR_INPUTS) $(templates)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
	    (cd $(srcdir) && $(AWK) -f m4/generate.awk m4/*/$(@F).in) >$@.tmp && $(stamp)

# A tarball is also a subproject for CMake and Meson, with the files that they need in modules/.
dist-hook: walprobe-lean.c $(other_modules)
	$(MKDIR_P) "$(distdir)/modules"
	cp walprobe-config.cmake walprobe-header.sh "$(distdir)/modules"
	cp walprobe-lean.c "$(distdir)/modules/walprobe-probe.c"
	cp meson/meson_options.txt "$(distdir)"
	$(SED) -e "s|^modules = .*|& / 'modules'|" -e '/walprobize checksum/d' meson/meson.build \
	    >"$(distdir)/meson.build"
	(cd $(srcdir) && $(AWK) -f m4/generate.awk m4/cmake/CMakeLists.txt.in) >"$(distdir)/CMakeLists.txt"

# Each directory goes in as text within single quotes, whatever it holds.
walprobize: m4/walprobize.in Makefile
	$(AM_V_GEN)quote() { printf '%s\n' "$$1" | $(SED) "s/'/'\\\\''/g; s/[\\&|]/\\\\&/g"; } && \
	    bin=$$(quote "$(bindir)") && data=$$(quote "$(pkgdatadir)") && \
	    $(SED) -e "s|[@]bindir@|$$bin|; s|[@]pkgdatadir@|$$data|; s|[@]VERSION@|$(VERSION)|" \
	    $(srcdir)/m4/walprobize.in >$@.tmp && chmod +x $@.tmp && mv $@.tmp $@
