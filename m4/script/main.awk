# This gathers the answers and writes the header, for every build system, also in a cross build.
# The probe makes all the judgements about the storage.
#
# An answer is a choice (sync_method), a verdict (verdict_fsync), or whether a method won its race
# (fast_open_datasync). It comes from the first of these that has one: a pin, the record of an
# earlier run, a preset, the probe, the default.
#
# The inputs are in the environment, each after "walprobe_":
#   system           configure, meson, cmake or make
#   scratch          a directory with the files "words" and "presets"; it gains "header"
#   wish, place      whether to measure (auto, yes, no or required), and in which directory
#   cross, epoch     yes in a cross build; SOURCE_DATE_EPOCH
#   cc, source, top  the compiler with its flags; the probe's C file; where source= starts
#   record, cache    earlier records: one holds while the words stay, the other while all else does
#   needs, chooses   the verdicts that the host asks for; no if it asks for nothing else
#
# Each line of the output begins with a tag:
#   error TEXT     warning TEXT     note TEXT     log TEXT     probe done|failed
#   answer NAME VALUE (ORIGIN: DETAIL), and show with the same     record RECORD     cache RECORD
#
# As is usual in awk, the parameters after a gap are a function's local variables.

BEGIN {
    load_tables()
    find_absent_methods()
    read_presets()
    read_words()
    for (number = 1; number <= choice_count && input("chooses") != "no"; number++)
        consider_choice(choices[number])
    words_key = checksum("cat " scratch("words") "; echo " input("chooses") " " needed)
    if (!replay(input("record"), words_key, "kept from the last run")) {
        take_presets()
        measure()
    }
    tell_answers()
    write_header()
}

@include m4/script/tables.awk@

@include m4/script/tools.awk@

@include m4/script/words.awk@

@include m4/script/choices.awk@

@include m4/script/presets.awk@

@include m4/script/probe.awk@

@include m4/script/output.awk@
