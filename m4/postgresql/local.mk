dist_pkgdata_DATA = m4/postgresql/walprobe-postgresql.h
