# Reads the rows of C tables, by the names of their members, for generate.awk.
#
# A table is "NAME_table[...] = {", then rows in braces, then "};". What a row sets with ".member = value"
# goes into cell[NAME, row, member]: adjacent strings are joined, and a #define that was read is put in
# for its name. rows[NAME] is how many there are, and "NAME_words[] = {...}" goes into defined[NAME].

function fail(message) {
    print "generate.awk: " message > "/dev/stderr"
    exit 1
}

# Adds the tokens of TEXT to token[]. A string keeps its opening quote.
function scan(text) {
    while (text != "") {
        if (in_comment)
            in_comment = !match(text, /\*\//)
        else if (match(text, /^\/\*/))
            in_comment = 1
        else if (match(text, /^"([^"\\]|\\.)*"/))
            token[++tokens] = substr(text, 1, RLENGTH - 1)
        else if (match(text, /^#?[A-Za-z0-9_]+/) || match(text, /^[^ \t\r\\]/))
            token[++tokens] = substr(text, 1, RLENGTH)
        else
            match(text, /^./)
        text = RLENGTH < 0 ? "" : substr(text, RSTART + RLENGTH)
    }
}

# The value that begins at token[at], up to a comma or a closing brace of its own level. Moves "at" there.
function take_value(    value, depth, text) {
    for (; at <= tokens && (depth > 0 || token[at] !~ /^(,|}|\n)$/); at++) {
        text = token[at]
        depth += (text == "{") - (text == "}")
        if (sub(/^"/, "", text))
            gsub(/\\"/, "\"", text)
        else if (text in defined && text !~ /^WALPROBE_/)
            text = defined[text]
        else if (text == "\n")
            text = ""
        value = value text
    }
    return value
}

function take_table(name,    depth, member) {
    while (token[at] != "{")
        at++
    do {
        depth += (token[at] == "{") - (token[at] == "}")
        if (token[at] == "{" && depth == 2 && token[at + 1] == ".")
            rows[name]++
        if (depth == 2 && token[at] == "." && token[at + 2] == "=") {
            member = token[at + 1]
            at += 3
            cell[name, rows[name], member] = take_value()
        } else {
            at++
        }
    } while (depth > 0 && at <= tokens)
}

function take_words(name,    list) {
    for (; token[at] != "}"; at++)
        if (token[at] ~ /^"/)
            list = list (list == "" ? "" : " ") substr(token[at], 2)
    defined[name] = list
}

function read_rows(file,    line, status, name, in_define) {
    tokens = 0
    while ((status = (getline line < file)) > 0) {
        in_define = in_define || line ~ /^#define/
        scan(line)
        if (in_define && line !~ /\\\r?$/) {
            token[++tokens] = "\n"
            in_define = 0
        }
    }
    if (status < 0)
        fail("cannot read " file)
    close(file)
    for (at = 1; at <= tokens; at++) {
        name = token[at]
        if (name == "#define") {
            name = token[at + 1]
            at += 2
            line = take_value()
            defined[name] = line
        } else if (token[at + 1] == "[" && (token[at + 3] == "=" || token[at + 4] == "=")) {
            if (sub(/_table$/, "", name) && !(name in rows)) {
                take_table(name)
                at--
            } else if (sub(/_words$/, "", name)) {
                take_words(name)
            }
        }
    }
}
