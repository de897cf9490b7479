# Makes a module from its template, with tables from the rows that the probe itself is compiled from.
# It runs no compiled program, so walprobe can be cross-built.
# usage: awk [-v inputs=yes] -f m4/rows.awk -f m4/generate.awk TEMPLATE
#
#   @include FILE@               that template
#   @each TABLE [KIND]@TEXT      TEXT for each row of the table, or for those of that kind
#   @field@                      a field of that row, or else a general one
#   @field/SEPARATOR@            the same, with SEPARATOR in place of each blank
#
# With inputs=yes it prints the files that it reads instead.

function set(field, value) {
    if (value ~ /['\[\]]/ && field != "engine" && field != "caveat")
        fail("a build system could not quote the " field " " value)
    cell[table, row, field] = value
}

function get(field, absent) {
    return (table, row, field) in cell ? cell[table, row, field] "" : absent ""
}

# Empty if the row does not set it.
function field_of(name, number, field) {
    return cell[name, number, field] ""
}

function add_row(name) {
    table = name
    row = ++rows[name]
}

function go_to(name, number) {
    table = name
    row = number
    if (!(name in rows))
        fail("no file has the rows of " name "_table")
    return number <= rows[name]
}

function replace(text, old, new,    done, found) {
    while ((found = index(text, old)) > 0) {
        done = done substr(text, 1, found - 1) new
        text = substr(text, found + length(old))
    }
    return done text
}

function extend(lists, name, word) {
    lists[name] = lists[name] (lists[name] == "" || word == "" ? "" : " ") word
}

function fill(text, field, value) {
    return replace(replace(text, "{" field "}", value), "{" toupper(field) "}", toupper(value))
}

# Adds the header's macros of one PART, for one method, verdict, choice or feature.
function add_defines(part, choice, name, number, answer, if_named,    i, j, text, fields) {
    split("macro value comment", fields, " ")
    for (i = 1; i <= rows["line"]; i++) {
        if (field_of("line", i, "part") != "WP_FOR_" part)
            continue
        add_row("define")
        for (j = 1; j <= 3; j++) {
            text = fill(fill(field_of("line", i, fields[j]), "name", name), "number", number)
            set(fields[j], fill(fill(text, "stem", field_of("choice", choice, "stem")), "purpose", field_of("choice", choice, "purpose")))
        }
        text = get("value")
        set("answer", text == "{fast}" ? replace(answer, "verdict_", "fast_") : answer)
        set("only_if", text == "{fast}" ? "yes" : text == "{real}" ? "real" : "")
        set("value", get("only_if") == "" ? text : 1)
        set("choice", answer == "" ? "" : field_of("choice", choice, "name"))
        set("if_named", if_named)
    }
}

# Lists the methods of choice number CHOICE in its row, and adds their macros.
function describe_methods(choice,    i, name, traits, list, number) {
    for (i = 1; i <= rows["method"]; i++) {
        if (field_of("method", i, "choice") != "WALPROBE_CHOICE_" field_of("choice", choice, "stem"))
            continue
        name = field_of("method", i, "name")
        traits = field_of("method", i, "traits")
        extend(list, "methods", name)
        list["ranking"] = traits ~ /PREFERRED/ ? name " " list["ranking"] : list["ranking"] " " name
        if (traits !~ /IF_OFFERED/ || traits ~ /EVERY_HEADER/)
            extend(list, "usual", name)
        if (traits !~ /IF_OFFERED/ && field_of("method", i, "caveat") == "")
            extend(list, "unasked", name)
        if (field_of("method", i, "needs") == "" && list["portable"] == "")
            list["portable"] = name
        add_defines("METHOD", choice, name, ++number, "", traits ~ /IF_OFFERED/ && traits !~ /EVERY_HEADER/ ? name : "")
    }
    go_to("choice", choice)
    for (name in list)
        set(name, list[name])
}

function describe_choices(    i, j, count, verdicts, short) {
    for (i = 1; go_to("choice", i); i++) {
        short = tolower(get("stem"))
        sub(/_.*/, "", short)
        extend(general, "shorts", short)
        extend(general, "choices", get("name"))
        set("short", short)
        set("word", replace(get("name"), "_", "-"))
        set("optional", i == rows["choice"] ? "yes" : "no")
        set("OPTION", toupper(replace(get("option"), "-", "_")))
        set("verdict", "")
        describe_methods(i)
        add_row("pin")
        set("option", field_of("choice", i, "option"))
        set("word", field_of("choice", i, "word"))
        set("placeholder", "METHOD")
        set("help", "how to " field_of("choice", i, "purpose") ": " replace(field_of("choice", i, "usual"), " ", ", "))
    }
    count = split(defined["verdict"], verdicts, " ")
    for (i = 1; i <= count; i++)
        add_defines("VERDICT", 0, verdicts[i], i)
    for (i = 1; i <= rows["choice"]; i++)
        add_defines("CHOICE", i, "", "", field_of("choice", i, "name"))
    for (i = 1; go_to("feature", i); i++) {
        for (j = 1; "WALPROBE_CHOICE_" field_of("choice", j, "stem") != get("choice");)
            j++
        extend(general, "featured", get("method"))
        cell["choice", j, "verdict"] = "verdict_" get("method")
        add_defines("FEATURE", j, get("name"), "", "verdict_" get("method"))
    }
}

# The table "method" becomes that of the methods which not every target has, each once.
function describe_symbols(    i, j, count, name, seen) {
    for (j = 1; go_to("symbol", j); j++) {
        set("presumed", get("presumed", "present"))
        extend(general, "presumptions", get("symbol") ":" get("presumed"))
    }
    count = rows["method"]
    rows["method"] = 0
    for (i = 1; i <= count; i++)
        for (j = 1; j <= rows["symbol"]; j++) {
            name = field_of("method", i, "name")
            if (field_of("symbol", j, "needs") != field_of("method", i, "needs") || name in seen)
                continue
            seen[name] = 1
            add_row("method")
            set("name", name)
            set("symbol", field_of("symbol", j, "symbol"))
            set("presumed", field_of("symbol", j, "presumed"))
        }
}

function describe_words(    i, kind, values, expected, word) {
    for (i = 1; go_to("workload", i); i++)
        extend(values, "workload", get("nameable") == "true" ? get("name") : "")
    for (i = 1; go_to("log", i); i++) {
        extend(values, "log", get("name"))
        set("macos_words", get("macos_words"))
        set("bsd_words", get("bsd_words"))
        logs_words = logs_words " " get("words")
    }
    for (i = 1; go_to("quantity", i); i++) {
        set("step", get("step", 1))
        expected[get("kind")] = get("expected")
    }
    values["effort"] = defined["effort"]
    values["switch"] = "yes no"
    expected["commits"] = defined["COMMITS_EXPECTED"]
    expected["choices"] = "some of " general["shorts"] ", with commas between"
    expected["methods"] = "names of methods, with commas between"
    for (i = 1; go_to("word", i); i++) {
        kind = kind_of[word = get("word")] = get("kind")
        values_of[word] = values[kind]
        set("variable", replace(word, "-", "_"))
        set("use", get("use", "probe"))
        set("if_wrong", get("if_wrong", "stop"))
        set("values", values[kind] "")
        set("expected", values[kind] != "" ? "one of " values[kind] : kind in expected ? expected[kind] : "a value")
        extend(general, "words", word)
        extend(general, "host_words", get("use") == "limit" ? "" : word)
        extend(general, "variables", get("variable"))
        if (logs_words " " ~ " " word "[= ]")
            extend(general, "logged_words", word)
    }
    general["logged"] = replace(general["logged_words"], "-", "_")
}

# The table "option" gains those that pin a choice.
function describe_options(    i, j, fields) {
    split("option word placeholder help", fields, " ")
    for (i = 1; i <= rows["pin"]; i++) {
        add_row("option")
        for (j = 1; j <= 4; j++)
            set(fields[j], field_of("pin", i, fields[j]))
    }
    for (i = 1; go_to("option", i); i++) {
        set("kind", get("word") in kind_of ? kind_of[get("word")] : "method")
        set("values", values_of[get("word")] "")
        set("help", replace(get("help"), "{values}", replace(get("values"), " ", ", ")))
        set("variable", replace(get("word"), "-", "_"))
        set("option_variable", replace(get("option"), "-", "_"))
        set("OPTION", toupper(get("option_variable")))
        if (!(get("word") in kind_of))
            extend(general, "variables", get("variable"))
    }
}

function describe_all(    i) {
    describe_choices()
    general["checks"] = field_of("choice", 1, "methods")
    for (i = 1; go_to("check", i); i++)
        extend(general, "checks", get("name"))
    describe_symbols()
    describe_words()
    describe_options()
    general["verdicts"] = defined["verdict"]
    general["version"] = defined["WALPROBE_VERSION"]
    general["protocol"] = defined["WALPROBE_PROTOCOL"]
    general["block_size"] = defined["WP_DEFAULT_BLOCK_SIZE"]
    general["segment_size"] = defined["WP_DEFAULT_SEGMENT_SIZE"]
    general["most_commits"] = defined["MOST_COMMITS"]
    general["title"] = defined["WP_HEADER_TITLE"]
    general["guard"] = defined["WP_HEADER_GUARD"]
    general["guard_comment"] = defined["WP_HEADER_GUARD_COMMENT"]
}

function expand(text,    done, field, separator, value, end) {
    while (match(text, /@[A-Za-z_][A-Za-z_]+(\/[^@]*)?@/)) {
        field = substr(text, RSTART + 1, RLENGTH - 2)
        done = done substr(text, 1, RSTART - 1)
        text = substr(text, RSTART + RLENGTH)
        separator = " "
        if ((end = index(field, "/")) > 0) {
            separator = substr(field, end + 1)
            field = substr(field, 1, end - 1)
        }
        if (!((table, row, field) in cell) && !(field in general))
            fail("there is no field @" field "@")
        done = done replace(get(field, field in general ? general[field] : ""), " ", separator)
    }
    return done text
}

function put_template(file,    line, status, words, i) {
    if (inputs)
        print file
    while ((status = (getline line < file)) > 0) {
        table = ""
        if (line ~ /^@include /) {
            put_template(substr(line, 10, length(line) - 10))
        } else if (inputs) {
            continue
        } else if (match(line, /^@each [a-z ]+@/)) {
            split(substr(line, 7, RLENGTH - 7), words, " ")
            line = substr(line, RLENGTH + 1)
            for (i = 1; go_to(words[1], i); i++)
                if (words[2] == "" || get("kind") == words[2])
                    print expand(line)
        } else {
            print expand(line)
        }
    }
    if (status < 0)
        fail("cannot read " file)
    close(file)
}

BEGIN {
    count = split("include/walprobe.h probes/walprobe-lean.c lib/model/methods.c lib/model/workloads.c " \
        "lib/model/logs.c lib/model/names.c lib/model/settings.h lib/format/header_rows.h " \
        "lib/format/header_rows.c m4/options.def", sources, " ")
    for (source = 1; source <= count; source++)
        if (inputs)
            print sources[source]
        else
            read_rows(sources[source])
    if (inputs)
        print "m4/rows.awk m4/generate.awk"
    else
        describe_all()
    put_template(ARGV[1])
}
