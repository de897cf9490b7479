# walprobe as a Meson subproject. It writes walprobe_config.h, and offers walprobe_config_dep and
# walprobe_answers, a dictionary by cache variable name without walprobe_cv_.
project('walprobe', 'c', license: 'MIT', meson_version: '>= 0.58')

cc = meson.get_compiler('c')
fs = import('fs')
source = meson.current_source_dir() / 'walprobe-probe.c'

# name: [stem, option, purpose, methods]
choices = {
  'sync_method': ['SYNC', 'wal-sync-method', 'make a commit durable',
                  ['fdatasync', 'fsync', 'open_datasync', 'open_sync', 'fsync_writethrough']],
  'prealloc_method': ['PREALLOC', 'wal-prealloc-method', 'create a log segment',
                      ['write_zeros', 'posix_fallocate', 'fallocate_zeroes', 'sparse']],
  'extend_method': ['EXTEND', 'file-extend-method', 'extend a data file', ['posix_fallocate', 'write_zeros']],
  'tree_sync_method': ['TREE_SYNC', 'tree-sync-method', 'sync many new files',
                       ['hinted', 'fsync_each', 'deferred', 'syncfs']],
}
verdicts = ['real', 'emulated', 'fake', 'unsupported', 'unverified']

prefix = '#define _GNU_SOURCE 1\n#define _DARWIN_C_SOURCE 1'
exists = {
  'fdatasync': cc.has_header_symbol('unistd.h', 'fdatasync', prefix: prefix),
  'open_datasync': cc.has_header_symbol('fcntl.h', 'O_DSYNC', prefix: prefix),
  'fsync_writethrough': cc.has_header_symbol('fcntl.h', 'F_FULLFSYNC', prefix: prefix),
  'posix_fallocate': cc.has_header_symbol('fcntl.h', 'posix_fallocate', prefix: prefix),
  'fallocate_zeroes': host_machine.system() == 'linux',
  'syncfs': host_machine.system() == 'linux',
}

# The host's options go to the probe as they are.
arguments = []
host = {}
foreach word : get_option('options').split()
  key = word.split('=')[0]
  assert(key in ['block-size', 'segment-size', 'workload', 'direct', 'sync-methods', 'prealloc-methods',
                 'default-sync-method', 'default-prealloc-method', 'opt-in', 'source'],
         'walprobe: unknown option ' + word)
  host += {key: word.split('=')[-1]}
  arguments += key in ['opt-in', 'source'] ? [] : ['--' + word]
endforeach
if 'source' in host
  source = meson.global_source_root() / host['source']
endif
foreach option, flag : {'wal-workload': 'workload', 'wal-probe-effort': 'effort', 'wal-probe-time': 'max-time'}
  arguments += get_option(option) == '' ? [] : ['--@0@=@1@'.format(flag, get_option(option))]
endforeach

# What holds if nothing runs.
answers = {'verdict_open_datasync': 'unverified', 'verdict_posix_fallocate': 'unverified',
           'fast_open_datasync': 'no', 'fast_posix_fallocate': 'no'}
origins = {}
foreach name, choice : choices
  flag = name.replace('_', '-')
  valid = []
  platform = []
  foreach method : flag + 's' in host ? host[flag + 's'].split(',') : choice[3]
    assert(method in choice[3], 'walprobe: there is no @0@ @1@'.format(name, method))
    valid += exists.get(method, true) ? [method] : []
  endforeach
  foreach method : (name == 'sync_method' ? ['fsync_writethrough'] : []) + choice[3]
    platform += exists.get(method, true) ? [method] : []
  endforeach
  pin = get_option(choice[1])
  value = platform[0] in valid ? platform[0] : valid[0]
  value = pin != '' ? pin : host.get('default-' + flag, value)
  assert(value in valid, 'walprobe: invalid @0@ \'@1@\'; valid values: @2@'.format(choice[1], value, ' '.join(valid)))
  arguments += pin == '' ? [] : ['--@0@=@1@'.format(flag, pin)]
  answers += {name: value}
  origins += {name: pin == '' ? 'default' : 'pinned'}
endforeach

named_dir = get_option('wal-probe-dir')
asked = get_option('wal-probe').enabled() or named_dir != ''
reproducible = run_command('sh', '-c', 'test -n "$SOURCE_DATE_EPOCH"', check: false).returncode() == 0
may_run = not meson.is_cross_build() and not get_option('wal-probe').disabled() and (
  asked or not (reproducible or 'opt-in' in host))
dir = named_dir == '' ? meson.current_build_dir() : meson.global_source_root() / named_dir

# A reconfiguration with the same settings keeps the earlier answers.
key = ' '.join(arguments + [dir, asked.to_string(), get_option('wal-probe').disabled().to_string()])
record = meson.current_build_dir() / 'walprobe.answers'
earlier = run_command('cat', record, check: false).stdout()
output = ''
if earlier.startswith(key + '\n')
  output = earlier.replace(key + '\n', '')
elif may_run
  probe = meson.current_build_dir() / 'walprobe-probe'
  if not fs.is_file(source) or not fs.read(source).contains('#define WALPROBE_PROTOCOL 1')
    warning('walprobe: the probe is missing or speaks another protocol, so the defaults are kept; run walprobize')
  elif run_command(cc.cmd_array(), get_option('c_args'), '-w', '-O0', source, '-o', probe,
                   get_option('c_link_args'), check: false).returncode() != 0
    warning('walprobe: the probe did not compile, so the defaults are kept')
  else
    result = run_command('env', probe, '--format=configure', arguments, '--', dir, check: false)
    assert(result.returncode() != 2 or result.stderr().contains('--direct'), result.stderr())
    if result.stdout().endswith('\nend\n')
      output = result.stdout()
    else
      warning('walprobe: the probe failed, so the defaults are kept: ' + result.stderr())
    endif
  endif
else
  assert(fs.is_dir(dir), 'walprobe: wal-probe-dir \'@0@\' is not an existing directory'.format(dir))
endif
if output != '' or not may_run
  run_command('sh', '-c', 'printf "%s\\n%s" "$1" "$2" >"$3"', 'sh', key, output, record, check: true)
endif

foreach line : output.split('\n')
  words = line.split(' ')
  if words[0] == 'answer'
    answers += {words[1]: words[2]}
    origins += {words[1]: words[3]}
  elif words[0] == 'warning'
    warning('walprobe: ' + line.substring(8))
  elif words[0] == 'departs' and named_dir == ''
    message('walprobe measured the build directory; if the server differs, set wal-probe-dir:', line.substring(8))
  endif
endforeach
foreach name, origin : origins
  message('@0@: @1@ (@2@)'.format(name, answers[name], origin))
endforeach

entry = '\n/* @0@. */\n#define WALPROBE_@1@ @2@\n'
constants = ''
defaults = ''
foreach name, choice : choices
  number = 0
  foreach method : choice[3]
    number += 1
    constants += entry.format('One way to ' + choice[2], choice[0] + '_' + method.to_upper(), number)
  endforeach
  macro = 'DEFAULT_@0@_METHOD'.format(choice[0])
  defaults += entry.format('The default way to ' + choice[2], macro, 'WALPROBE_@0@_@1@'.format(choice[0], answers[name].to_upper()))
  defaults += entry.format('The name of the default way to ' + choice[2], macro + '_NAME', '"@0@"'.format(answers[name]))
endforeach
number = 0
foreach verdict : verdicts
  number += 1
  constants += entry.format('The verdict on a method that is ' + verdict, 'VERDICT_' + verdict.to_upper(), number)
endforeach
absent = '\n/* @0@. */\n/* #undef WALPROBE_@1@ */\n'
foreach feature, method : {'O_DSYNC': 'open_datasync', 'posix_fallocate': 'posix_fallocate'}
  verdict = answers['verdict_' + method]
  defaults += entry.format('The verdict on ' + feature, feature.to_upper() + '_VERDICT', 'WALPROBE_VERDICT_' + verdict.to_upper())
  form = verdict == 'real' ? entry : absent
  defaults += form.format('Defined if @0@ was shown real; undefined does not mean fake'.format(feature), 'HAVE_REAL_' + feature.to_upper(), 1)
  form = answers['fast_' + method] == 'yes' ? entry : absent
  defaults += form.format('Defined if @0@ won its race'.format(feature), 'HAVE_FAST_' + feature.to_upper(), 1)
endforeach
configure_file(output: 'walprobe_config.h', capture: true, command: ['printf', '%s',
  '/* Default sync and preallocation methods. Generated by walprobe; do not edit. */\n',
  '#ifndef WALPROBE_CONFIG_H\n/* Guards against a second inclusion. */\n#define WALPROBE_CONFIG_H\n',
  constants, defaults, '\n#endif\n'])

walprobe_answers = answers
walprobe_config_dep = declare_dependency(include_directories: include_directories('.'))
