project('meson-host', 'c', default_options: ['werror=true'])
walprobe = subproject('walprobe').get_variable('walprobe_config_dep')
executable('show', 'show.c', dependencies: walprobe)
