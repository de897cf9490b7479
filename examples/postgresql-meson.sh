#!/bin/sh
# After postgresql.sh: adds the probe to the Meson build. Set up again with --wipe after changing wal_blocksize.
set -e
walprobize --meson
cat >walprobe.lines <<'END'
if host_system != 'windows'
  wal_sync = portname in ['darwin', 'netbsd', 'solaris'] ? 'open_datasync' : 'fdatasync'
  wal_words = 'log=postgresql choices=sync,prealloc,extend prealloc-methods=write_zeros,sparse'
  wal_words += ' block-size=@0@ align=@0@ default-sync-method=@1@'.format(cdata.get('XLOG_BLCKSZ'), wal_sync)
  cdata.merge_from(subproject('walprobe', default_options: ['options=' + wal_words]).get_variable('walprobe_config_data'))
endif
END
sed -i "/^cdata.set('XLOG_BLCKSZ'/r walprobe.lines" meson.build
rm walprobe.lines
