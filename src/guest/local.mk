# walprobe-guest: one script, which carries the guest's init as the output of a function.

guest_parts = src/guest/options.in src/guest/root.in src/guest/boot.in
EXTRA_DIST += $(guest_parts) src/guest/init.sh src/guest/outcome.in
CLEANFILES += walprobe-guest
if BUILD_COMMAND
if ON_LINUX
bin_SCRIPTS += walprobe-guest
endif
endif

walprobe-guest: $(guest_parts) src/guest/init.sh src/guest/outcome.in Makefile
	$(AM_V_GEN)(cd $(srcdir) && $(SED) 's|[@]VERSION@|$(VERSION)|' $(guest_parts) && \
	    printf '\nprint_init() {\n    cat <<\\END_OF_INIT\n' && cat src/guest/init.sh && \
	    printf 'END_OF_INIT\n}\n' && cat src/guest/outcome.in) >$@.tmp && chmod +x $@.tmp && mv $@.tmp $@
