# Makes a module from its template, with the rows that the probe itself is compiled from.
# It runs no compiled program, so walprobe can be cross-built.
# usage: awk [-v inputs=yes] -f m4/generate.awk TEMPLATE
#
#   @include FILE@        that template
#   @each TABLE@TEXT      TEXT for each row of the table
#   @field@               a field of that row, or else a general one
#   @field/SEPARATOR@     the same, with SEPARATOR in place of each blank
#
# With inputs=yes it prints the files that it reads instead.

function fail(message) {
    print "generate.awk: " message >"/dev/stderr"
    exit 1
}

function replace(text, old, new,    done, found) {
    while ((found = index(text, old)) > 0) {
        done = done substr(text, 1, found - 1) new
        text = substr(text, found + length(old))
    }
    return done text
}

function join(list, more) {
    return list == "" || more == "" ? list more : list " " more
}

# ---- Tables. "table" and "row" say which row is meant. ----

function add_row(name) {
    table = name
    row = ++rows[name]
}

function set(field, value) {
    if (value ~ /['"\[\]\\]/)
        fail("a build system could not quote the " field " " value)
    cell[table, row, field] = value
}

function extend(field, more) {
    general[field] = join(general[field], more)
}

function add_option(option, word, placeholder, values, help) {
    add_row("option")
    set("option", option)
    set("option_variable", replace(option, "-", "_"))
    set("OPTION", toupper(replace(option, "-", "_")))
    set("word", word)
    set("variable", replace(word, "-", "_"))
    set("placeholder", placeholder)
    set("values", values)
    set("help", help (values == "" ? "" : ": " replace(values, " ", ", ")))
}

# The options that pin no choice are a table of their own too.
function add_setting(option, word, placeholder, values, help,    fields, count, i) {
    add_option(option, word, placeholder, values, help)
    add_row("setting")
    count = split("option word variable placeholder values help", fields, " ")
    for (i = 1; i <= count; i++)
        set(fields[i], cell["option", rows["option"], fields[i]])
    general[word "s"] = values
}

function add_choice(stem, name, option, purpose,    short) {
    short = tolower(stem)
    sub(/_.*/, "", short)
    add_row("choice")
    choice_row[stem] = row
    set("stem", stem)
    set("name", name)
    set("short", short)
    set("word", replace(name, "_", "-"))
    set("option", option)
    set("OPTION", toupper(replace(option, "-", "_")))
    set("purpose", purpose)
    extend("shorts", short)
}

# A choice's "ranking" has its methods with the platform's default first.
function add_method(stem, constant, name, need, traits,    choice, ranking) {
    choice = choice_row[stem]
    ranking = cell["choice", choice, "ranking"]
    cell["choice", choice, "ranking"] = traits ~ /PREFERRED/ ? join(name, ranking) : join(ranking, name)
    cell["choice", choice, "methods"] = join(cell["choice", choice, "methods"], name)
    if (traits ~ /PREFERRED/)
        extend("preferred", name)
    if (traits ~ /IF_OFFERED|RISKY/)
        extend("on_request", name)
    add_row("method")
    set("macro", "WALPROBE_" stem "_" constant)
    set("number", ++methods_of[stem])
    if (need == "WP_ALWAYS" || name in has_symbol)
        return
    if (!(need in symbol_of))
        fail("m4/options.def has no symbol for " need)
    has_symbol[name] = 1
    add_row("symbol")
    set("name", name)
    set("symbol", symbol_of[need])
}

function add_log(name, target, words) {
    add_row("log")
    set("name", name)
    set("system", target)
    set("words", words)
    if (words ~ /write-methods=/ && index(" " general["write_logs"] " ", " " name " ") == 0)
        extend("write_logs", name)
}

function add_words(use, words) {
    extend(use "_words", words)
    extend("host_words", words)
}

# Adds the words about the methods of each of the choices SHORTS.
function add_method_words(use, shorts,    list, i) {
    general[use] = shorts
    for (i = 1; i <= split(shorts, list); i++)
        if (use == "defaulted")
            extend("host_words", "default-" list[i] "-method")
        else
            extend("host_words", list[i] "-method " list[i] "-methods")
}

function add_verdict(name) {
    add_row("verdict")
    set("macro", "WALPROBE_VERDICT_" toupper(name))
    set("number", row)
    extend("verdicts", name)
}

function add_feature(name, choice, method) {
    add_row("feature")
    set("name", name)
    set("NAME", toupper(name))
    set("choice", choice)
    set("method", method)
    extend("featured", method)
}

# Fills CELLS from a line such as WP_KIND(A, "b, c").
function split_row(line, cells,    count) {
    sub(/^[A-Z_]*\(/, "", line)
    while (match(line, /^"[^"]*"/) || match(line, /^[^,)"]+/)) {
        cells[++count] = replace(substr(line, 1, RLENGTH), "\"", "")
        line = substr(line, RLENGTH + 1)
        sub(/^, */, "", line)
    }
    if (line !~ /^\)/)
        fail("a row must be on one line: " cells[1])
}

function take_row(line,    kind, cells) {
    kind = substr(line, 1, index(line, "(") - 1)
    split_row(line, cells)
    if (kind == "WP_CHOICE")
        add_choice(cells[1], cells[2], cells[3], cells[4])
    else if (kind == "WP_METHOD")
        add_method(cells[1], cells[2], cells[3], cells[4], cells[5])
    else if (kind == "WP_LOG")
        add_log(cells[1], cells[2], cells[3])
    else if (kind == "WP_OPTION")
        add_setting(cells[1], cells[2], cells[3], cells[4], cells[5])
    else if (kind == "WP_WORDS")
        add_words(cells[1], cells[2])
    else if (kind == "WP_CHOICE_WORDS")
        add_method_words(cells[1], cells[2])
    else if (kind == "WP_VERDICT")
        add_verdict(cells[1])
    else if (kind == "WP_CHECK")
        extend("checks", cells[1])
    else if (kind == "WP_FEATURE")
        add_feature(cells[1], cells[2], cells[3])
    else if (kind == "WP_NEED")
        symbol_of[cells[1]] = cells[2]
}

function read_rows(file,    line, status, words) {
    while ((status = (getline line <file)) > 0) {
        split(line, words, " ")
        if (line ~ /^WP_[A-Z_]*\(/)
            take_row(line)
        else if (line ~ /^#define WALPROBE_VERSION /)
            general["version"] = replace(words[3], "\"", "")
        else if (line ~ /^#define WALPROBE_PROTOCOL /)
            general["protocol"] = words[3]
    }
    if (status < 0)
        fail("cannot read " file)
    close(file)
}

function add_pins(    i) {
    for (i = 1; i <= rows["choice"]; i++)
        add_option(cell["choice", i, "option"], cell["choice", i, "word"], "METHOD",
                   cell["choice", i, "methods"], "how to " cell["choice", i, "purpose"])
}

# ---- Templates ----

function field_text(field) {
    if ((table, row, field) in cell)
        return cell[table, row, field]
    if (!(field in general))
        fail("there is no field @" field "@")
    return general[field]
}

function expand(text,    done, field, separator, slash) {
    while (match(text, /@[A-Za-z_][A-Za-z_]+(\/[^@]*)?@/)) {
        field = substr(text, RSTART + 1, RLENGTH - 2)
        done = done substr(text, 1, RSTART - 1)
        text = substr(text, RSTART + RLENGTH)
        separator = " "
        if ((slash = index(field, "/")) > 0) {
            separator = substr(field, slash + 1)
            field = substr(field, 1, slash - 1)
        }
        done = done replace(field_text(field), " ", separator)
    }
    return done text
}

# A call that is wider than 100 columns goes on in the next line, before a quoted argument.
function put_row(text,    head) {
    head = substr(text, 1, 100)
    if (length(text) > 100 && match(head, /^.*[]"], ["[]/)) {
        print substr(text, 1, RLENGTH - 2)
        text = "        " substr(text, RLENGTH)
    }
    print text
}

function put_rows(name, text) {
    if (!(name in rows))
        fail("there are no rows of " name)
    table = name
    for (row = 1; row <= rows[name]; row++)
        put_row(expand(text))
    table = ""
}

function put_template(file,    line, status) {
    if (inputs)
        print file
    while ((status = (getline line <file)) > 0) {
        if (line ~ /^@include /)
            put_template(substr(line, 10, length(line) - 10))
        else if (inputs)
            continue
        else if (match(line, /^@each [a-z]+@/))
            put_rows(substr(line, 7, RLENGTH - 7), substr(line, RLENGTH + 1))
        else
            print expand(line)
    }
    if (status < 0)
        fail("cannot read " file)
    close(file)
}

BEGIN {
    sources = "include/walprobe.h probes/walprobe-lean.c m4/options.def"
    sources = sources " probes/choices.def probes/methods.def probes/logs.def"
    count = split(sources, files, " ")
    for (number = 1; number <= count; number++)
        read_rows(files[number])
    add_pins()
    general["copyright"] = "Copyright (c) 2026 The walprobe authors"
    general["licence"] = "SPDX-License-Identifier: MIT"
    table = ""
    if (inputs)
        print sources, "m4/generate.awk"
    put_template(ARGV[1])
}
