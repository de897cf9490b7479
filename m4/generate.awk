# Makes a build system's module from its template and the rows in walprobe's C headers.
# usage, at the top of the source tree: awk [-v inputs=yes] -f m4/generate.awk TEMPLATE
# With inputs=yes it prints the names of the files that it reads, and nothing else.
#
# It knows no build system's language; a template spells its own tables, with these marks:
#
#   @include FILE@       a line that gives way to that template
#   @each TABLE@TEXT     a line that is repeated for every row; @each TABLE KIND@ for those of one kind
#   @field@              a field of that row, or of the project; @FIELD@ gives it in capitals
#   @field/SEPARATOR@    the same, with SEPARATOR between its words
#
# The make_ functions below say which tables and fields there are.

function fail(message) {
    print "generate.awk: " message | "cat >&2"
    close("cat >&2")
    exit 1
}

function replace(text, old, new,    at, done) {
    for (done = ""; (at = index(text, old)) > 0; text = substr(text, at + length(old)))
        done = done substr(text, 1, at - 1) new
    return done text
}

function join(list, word) {
    return list == "" ? word : list " " word
}

# ---- Reading C ----

# Keeps the text of each #define of FILE in defined[NAME].
function read_defines(file,    line, text, status) {
    while ((status = (getline line < file)) > 0) {
        sub(/\r$/, "", line)
        text = text line
        if (sub(/\\$/, "", text))
            continue
        if (match(text, /^#define [A-Z_]+/))
            defined[substr(text, 9, RLENGTH - 8)] = substr(text, RLENGTH + 1)
        text = ""
    }
    if (status < 0)
        fail("cannot read " file)
    close(file)
}

# Splits the macro NAME at the commas within DEPTH brackets, into cell[ROW, COLUMN], and returns the
# number of rows. Comments, and the blanks and quotes around strings, are dropped.
function split_macro(name, depth, cell,    text, token, level, row, column) {
    if (!(name in defined))
        fail("no header defines " name)
    text = defined[name]
    sub(/^\(X\)/, "", text)
    split("", cell)
    row = column = depth == 0
    while (match(text, /"([^"\\]|\\.)*"|\/\*([^*]|\*[^\/])*\*\/|[^ \t]/)) {
        token = substr(text, RSTART, RLENGTH)
        text = substr(text, RSTART + RLENGTH)
        if (token == ")" || token == "}")
            level--
        if (token == "(" && level + 0 < depth) {
            row++
            column = 1
        } else if (token == "," && level + 0 == depth) {
            column++
        } else if (level + 0 >= depth && token !~ /^\/\*/) {
            if (token ~ /^"/)
                token = replace(substr(token, 2, length(token) - 2), "\\\"", "\"")
            cell[row, column] = cell[row, column] token
        }
        if (token == "(" || token == "{")
            level++
    }
    return row
}

function rows_of(name, cell) {
    return split_macro(name, 1, cell)
}

# A macro that is a number, a string or a list of strings, with blanks between.
function words_of(name,    cell, i, list) {
    split_macro(name, 0, cell)
    for (i = 1; (1, i) in cell; i++)
        list = join(list, cell[1, i])
    return list
}

# ---- The tables: field[TABLE, ROW, NAME], with count[TABLE] rows ----

function add_row(table) {
    current = table SUBSEP (++count[table])
}

# The templates put fields between their own quotes, so none may hold what any of them quotes with.
function set(name, value) {
    if (value ~ /['`$#@\\]/ || index(value, "[") || index(value, "]"))
        fail("a build system could not quote: " value)
    field[current, name] = value
}

# Replaces {name} in TEXT by VALUE, and {NAME} by it in capitals.
function fill(text, name, value) {
    return replace(replace(text, "{" name "}", value), "{" toupper(name) "}", toupper(value))
}

# answer: a row for each of the blank-separated VALUES that a verdict or a choice can take.
function add_answers(values,    names, i) {
    for (i = split(values, names, " "); i > 0; i--) {
        add_row("answer")
        set("name", names[i])
    }
}

# method: one row for each that not every target has, with the symbol that shows it.
# Sets these fields of the current choice: "methods"; "usual", those that have macros though the host
# did not name them; "unasked", those that may be chosen though it did not list them; "ranking", whose
# first on the target is the platform's default; and "portable", the first that every target has.
function make_methods(stem,    choice, cell, n, i, name, all, preferred, others, unasked, usual, portable) {
    choice = current
    n = rows_of("WP_" stem "_ROWS", cell)
    for (i = 1; i <= n; i++) {
        name = cell[i, 3]
        if (cell[i, 5] ~ /WP_IF_OFFERED/ && cell[i, 5] !~ /WP_IN_EVERY_HEADER/)
            if_named[stem, name] = name
        else
            usual = join(usual, name)
        if (cell[i, 4] == "FSYNC" && portable == "")
            portable = name
        all = join(all, name)
        if (cell[i, 5] ~ /WP_PREFERRED/)
            preferred = name " " preferred
        else
            others = join(others, name)
        if (cell[i, 6] == "NULL" && cell[i, 5] !~ /WP_IF_OFFERED/)
            unasked = join(unasked, name)
        if (!(cell[i, 4] in symbol_of))
            fail(name " needs the unknown feature " cell[i, 4])
        if (cell[i, 4] == "FSYNC" || name in has_row)
            continue
        has_row[name] = 1
        add_row("method")
        set("name", name)
        set("symbol", symbol_of[cell[i, 4]])
        set("presumed", cell[i, 5] ~ /WP_PREFERRED/ ? "absent" : "present")
    }
    add_answers(all)
    current = choice
    set("methods", methods_of[stem] = all)
    set("ranking", preferred others)
    set("unasked", unasked)
    set("usual", usual)
    set("portable", portable)
}

# choice, and the option that pins each. "short" is its name in choices=. An "optional" one is made
# only for a host that lists or pins its methods.
function make_choices(    cell, n, i, short) {
    n = rows_of("WP_FEATURE_ROWS", cell)
    for (i = 1; i <= n; i++)
        symbol_of[cell[i, 1]] = cell[i, 2]
    n = rows_of("WP_CHOICE_ROWS", cell)
    for (i = 1; i <= n; i++) {
        short = tolower(cell[i, 1])
        sub(/_.*/, "", short)
        shorts = join(shorts, short)
        choice_of[cell[i, 1]] = cell[i, 2]
        add_row("choice")
        set("short", short)
        set("optional", i == n ? "yes" : "no")
        set("option", cell[i, 3])
        set("option_variable", replace(cell[i, 3], "-", "_"))
        set("stem", cell[i, 1])
        set("name", cell[i, 2])
        set("word", replace(cell[i, 2], "_", "-"))
        set("purpose", cell[i, 4])
        make_methods(cell[i, 1])
        add_option(cell[i, 3], replace(cell[i, 2], "_", "-"), "method", methods_of[cell[i, 1]], "METHOD",
                   "how to " cell[i, 4] ": {values} (default: measured)")
    }
}

function add_option(option, word, kind, values, placeholder, help) {
    add_row("option")
    set("option", option)
    set("word", word)
    set("variable", replace(word, "-", "_"))
    set("kind", kind)
    set("values", values)
    set("placeholder", placeholder)
    set("help", fill(help, "values", values))
}

# log: the words that each name stands for, and the lists that replace some of them on macOS (a target
# that has fsync_writethrough) and on a BSD (any other that lacks Linux's syncfs).
# Sets logged to the names of all such words.
function make_logs(    cell, n, i, words, w, seen) {
    n = rows_of("WP_LOG_ROWS", cell)
    for (i = 1; i <= n; i++) {
        add_row("log")
        set("name", cell[i, 1])
        set("words", cell[i, 3])
        set("macos_words", cell[i, 4])
        set("bsd_words", cell[i, 5])
        values_of["log"] = join(values_of["log"], cell[i, 1])
        for (w = split(cell[i, 3], words, " "); w > 0; w--) {
            sub(/=.*/, "", words[w])
            if (!seen[words[w]]++)
                logged = join(logged, words[w])
        }
    }
}

# dialect: the compiler's flags to try.
function make_dialects(    cell, n, i) {
    n = rows_of("WP_DIALECT_ROWS", cell)
    for (i = 1; i <= n; i++) {
        add_row("dialect")
        set("flags", cell[i, 1])
    }
}

# quantity; and values_of[KIND] and expected[KIND], for every kind of value.
function make_kinds(    cell, n, i, kind) {
    n = rows_of("WP_WORKLOAD_ROWS", cell)
    for (i = 1; i <= n; i++)
        if (cell[i, 3] == "true")
            values_of["workload"] = join(values_of["workload"], cell[i, 2])
    values_of["effort"] = words_of("WP_EFFORT_WORDS")
    values_of["switch"] = "yes no"
    for (kind in values_of)
        expected[kind] = "one of " values_of[kind]
    expected["method"] = "the name of a method"
    expected["methods"] = "names of methods, with commas between"
    expected["choices"] = "some of " shorts ", with commas between"
    expected["commits"] = words_of("WP_COMMITS_EXPECTED")
    expected["text"] = "a value"
    expected["misspelt"] = "the word without its last s"
    n = rows_of("WP_QUANTITY_ROWS", cell)
    for (i = 1; i <= n; i++) {
        add_row("quantity")
        set("kind", cell[i, 1])
        set("least", cell[i, 2])
        set("most", cell[i, 3])
        set("step", cell[i, 4])
        set("units", cell[i, 5])
        expected[cell[i, 1]] = cell[i, 6]
    }
}

# word, and the rest of option.
function make_words(    cell, n, i, kind, kind_of) {
    n = rows_of("WP_WORD_ROWS", cell)
    for (i = 1; i <= n; i++) {
        kind = kind_of[cell[i, 1]] = cell[i, 2]
        if (!(kind in expected))
            fail(cell[i, 1] " has the unknown kind " kind)
        add_row("word")
        set("word", cell[i, 1])
        set("variable", replace(cell[i, 1], "-", "_"))
        set("kind", kind)
        set("use", cell[i, 3])
        set("if_wrong", cell[i, 4])
        set("values", values_of[kind])
        set("expected", expected[kind])
    }
    n = rows_of("WP_PACKAGER_ROWS", cell)
    for (i = 1; i <= n; i++) {
        kind = kind_of[cell[i, 2]]
        add_option(cell[i, 1], cell[i, 2], kind, values_of[kind], cell[i, 3], cell[i, 4])
    }
}

function fill_all(text, stem, purpose, name, number) {
    return fill(fill(fill(fill(text, "stem", stem), "purpose", purpose), "name", name), "number", number)
}

# define: the header's macros, in order. Each belongs to an answer, but for the verdict constants.
# What is left for a module to do is to put that answer for {answer} or {ANSWER} in "value", and to
# leave the macro undefined if "only_if" is neither empty nor the answer. It leaves the macro out
# altogether if the host does not use its "choice", or if "if_named" is a method that is not listed,
# the default or chosen. Either may be empty.
function add_defines(part, answer, stem, purpose, name, number,    cell, n, i, value) {
    n = rows_of("WP_HEADER_" part "_ROWS", cell)
    for (i = 1; i <= n; i++) {
        value = fill_all(cell[i, 2], stem, purpose, name, number)
        add_row("define")
        set("macro", fill_all(cell[i, 1], stem, purpose, name, number))
        set("comment", fill_all(cell[i, 3], stem, purpose, name, number))
        set("answer", value == "{fast}" ? replace(answer, "verdict_", "fast_") : answer)
        set("choice", choice_of[stem])
        set("if_named", if_named[stem, name])
        set("only_if", value == "{fast}" ? "yes" : value == "{real}" ? "real" : "")
        set("value", field[current, "only_if"] == "" ? value : 1)
    }
}

# define; and feature: the methods whose verdict and race are in the header.
function make_header(    cell, n, i, c, names) {
    for (c = 1; c <= count["choice"]; c++) {
        n = split(field["choice", c, "methods"], names, " ")
        for (i = 1; i <= n; i++)
            add_defines("METHOD", field["choice", c, "name"], field["choice", c, "stem"],
                        field["choice", c, "purpose"], names[i], i)
    }
    n = split(words_of("WP_VERDICT_WORDS"), names, " ")
    for (i = 1; i <= n; i++)
        add_defines("VERDICT", "", "", "", names[i], i)
    for (c = 1; c <= count["choice"]; c++)
        add_defines("CHOICE", field["choice", c, "name"], field["choice", c, "stem"], field["choice", c, "purpose"])
    n = rows_of("WP_FEATURED_ROWS", cell)
    for (i = 1; i <= n; i++) {
        add_defines("FEATURE", "verdict_" cell[i, 3], cell[i, 2], "", cell[i, 1])
        add_row("feature")
        set("method", cell[i, 3])
        set("choice", choice_of[cell[i, 2]])
    }
}

# The fields that any line can use.
function make_project(    cell, n, i, checks) {
    checks = methods_of["SYNC"]
    n = rows_of("WP_OTHER_CHECK_ROWS", cell)
    for (i = 1; i <= n; i++)
        checks = join(checks, cell[i, 2])
    add_answers(words_of("WP_VERDICT_WORDS"))
    add_row("project")
    set("checks", checks)
    set("shorts", shorts)
    set("logged", logged)
    set("most_commits", words_of("WP_MOST_COMMITS"))
    set("filesystem_id", words_of("WP_FILESYSTEM_ID"))
    set("verdicts", words_of("WP_VERDICT_WORDS"))
    set("version", words_of("WALPROBE_VERSION"))
    set("protocol", words_of("WALPROBE_PROTOCOL"))
    set("block_size", words_of("WP_DEFAULT_BLOCK_SIZE"))
    set("segment_size", words_of("WP_DEFAULT_SEGMENT_SIZE"))
    set("title", words_of("WP_HEADER_TITLE"))
    set("guard", words_of("WP_HEADER_GUARD"))
    set("guard_comment", words_of("WP_HEADER_GUARD_COMMENT"))
}

# ---- Templates ----

function value_of(mark, row,    name, key, value) {
    name = mark
    sub(/\/.*/, "", name)
    key = row SUBSEP tolower(name)
    if (!(key in field))
        key = "project" SUBSEP 1 SUBSEP tolower(name)
    if (!(key in field))
        fail("there is no field @" name "@")
    value = name == tolower(name) ? field[key] : toupper(replace(field[key], "-", "_"))
    return name == mark ? value : replace(value, " ", substr(mark, length(name) + 2))
}

function print_line(text, row,    done, mark) {
    while (match(text, /@[A-Za-z_]+(\/[^@]*)?@/)) {
        done = done substr(text, 1, RSTART - 1)
        mark = substr(text, RSTART + 1, RLENGTH - 2)
        text = substr(text, RSTART + RLENGTH)
        done = done value_of(mark, row)
    }
    if (!inputs)
        print done text
}

function print_rows(table, kind, text,    i) {
    if (!(table in count))
        fail("there is no table " table)
    for (i = 1; i <= count[table]; i++)
        if (kind == "" || kind == field[table, i, "kind"])
            print_line(text, table SUBSEP i)
}

function print_template(file,    line, status, words) {
    if (inputs)
        print file
    while ((status = (getline line < file)) > 0) {
        if (!match(line, /^@(each|include) [^@]+@/)) {
            print_line(line, "")
            continue
        }
        split(substr(line, 2, RLENGTH - 2), words, " ")
        if (words[1] == "each")
            print_rows(words[2], words[3], substr(line, RLENGTH + 1))
        else
            print_template(words[2])
    }
    if (status < 0)
        fail("cannot read " file)
    close(file)
}

BEGIN {
    sources = "include/walprobe.h probes/walprobe-probe.c lib/os/platform.h lib/model/methods.h lib/model/logs.h " \
              "lib/model/workloads.h lib/model/names.h lib/model/settings.h lib/format/header_text.h m4/options.def"
    if (inputs)
        print "m4/generate.awk", sources
    source_count = split(sources, source, " ")
    for (s = 1; s <= source_count; s++)
        read_defines(source[s])
    make_choices()
    make_logs()
    make_dialects()
    make_kinds()
    make_words()
    make_header()
    make_project()
    print_template(ARGV[1])
}
