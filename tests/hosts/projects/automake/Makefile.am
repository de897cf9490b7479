ACLOCAL_AMFLAGS = -I m4
DISTCLEANFILES = walprobe_config.h
bin_PROGRAMS = show
show_SOURCES =
show_LDADD = libshow.la
noinst_LTLIBRARIES = libshow.la
libshow_la_SOURCES = show.c
