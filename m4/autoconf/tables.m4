## ------------------------------------------- ##
## The tables, made from the probe's own rows. ##
## ------------------------------------------- ##

# _WALPROBE_WORDS(MACRO, [ARGUMENT])
# Calls MACRO(WORD, USE, ARGUMENT) for each word.
AC_DEFUN([_WALPROBE_WORDS],
[dnl
@each word@$1([@word@], [@use@], [$2])[]dnl
])

# _WALPROBE_OPTIONS(MACRO)
# Calls MACRO(OPTION, VARIABLE, KIND, PLACEHOLDER, HELP) for each of the packager's options.
AC_DEFUN([_WALPROBE_OPTIONS],
[dnl
@each option@$1([@option@], [@variable@], [@kind@], [@placeholder@], [@help@])[]dnl
])

# _WALPROBE_CHOICES(MACRO)
# Calls MACRO(NAME, SHORT-NAME, WORD, OPTIONAL, OPTION, PURPOSE, USUAL-METHODS, STEM) for each choice.
AC_DEFUN([_WALPROBE_CHOICES],
[dnl
@each choice@$1([@name@], [@short@], [@word@], [@optional@], [@option@], [@purpose@], [@usual@], [@stem@])[]dnl
])

# _WALPROBE_LOG_WORDS(NAME)
AC_DEFUN([_WALPROBE_LOG_WORDS],
[m4_case([$1],
@each log@  [@name@], [[@words@]],
  [])])

# _WALPROBE_DEFINES(MACRO, [ARGUMENT])
# Calls MACRO(NAME, VALUE, ANSWER, ONLY-IF, COMMENT, CHOICE, IF-NAMED, ARGUMENT) for each macro of the header.
AC_DEFUN([_WALPROBE_DEFINES],
[dnl
@each define@$1([@macro@], [@value@], [@answer@], [@only_if@], [@comment@], [@choice@], [@if_named@], [$2])[]dnl
])

# The rest is needed only when configure runs.
AC_DEFUN([_WALPROBE_TABLES],
[walprobe_verdicts='verdict_@checks/ verdict_@'
walprobe_choices= walprobe_races= walprobe_words= walprobe_presumptions= walprobe_as_presumed=
@each method@walprobe_presumptions="$walprobe_presumptions @symbol@:@presumed@"
@each choice@walprobe_choices="$walprobe_choices @name@" walprobe_option_@name@= walprobe_given_@name@=
@each answer@walprobe_capitals_@name@=@NAME@
@each feature@walprobe_races="$walprobe_races fast_@method@"
@each word@walprobe_words="$walprobe_words @word@" walprobe_host_@variable@= walprobe_logged_@variable@=

walprobe_fn_load_word ()
{
  walprobe_use=
  case $[1] in
@each word@    @word@) walprobe_variable=@variable@ walprobe_kind=@kind@ walprobe_use=@use@ walprobe_if_wrong=@if_wrong@ walprobe_values='@values@' walprobe_expected='@expected@' ;;
  esac
}

walprobe_fn_load_log ()
{
  case $[1] in
@each log@    @name@) walprobe_log_words='@words@' walprobe_macos_words='@macos_words@' walprobe_bsd_words='@bsd_words@' ;;
  esac
}

walprobe_fn_load_quantity ()
{
  case $[1] in
@each quantity@    @kind@) walprobe_least=@least@ walprobe_most=@most@ walprobe_step=@step@ walprobe_units='@units@' ;;
  esac
}

walprobe_fn_load_choice ()
{
  case $[1] in
@each choice@    @name@) walprobe_flag=@word@ walprobe_short=@short@ walprobe_optional=@optional@ walprobe_with=--with-@option@ walprobe_withval=$with_@option_variable@ walprobe_portable=@portable@ walprobe_methods='@methods@' walprobe_ranking='@ranking@' walprobe_unasked='@unasked@' ;;
  esac
}

# Fails for a method that every target has.
walprobe_fn_load_method ()
{
  case $[1] in
@each method@    @name@) walprobe_symbol=@symbol@ walprobe_presumed=@presumed@ ;;
    *) return 1 ;;
  esac
}
])
