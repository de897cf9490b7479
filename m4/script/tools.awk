# ---- Text, lists of words between blanks, messages and commands ----

# gawk 5.2 crashes if a function is given an element that was never set, so callers add "" to one.
function input(name) {
    return ENVIRON["walprobe_" name] ""
}

function either(text, otherwise) {
    return text != "" ? text : otherwise
}

function replace(text, pattern, by) {
    gsub(pattern, by, text)
    return text
}

function first(list) {
    return match(list, /[^ ]+/) ? substr(list, RSTART, RLENGTH) : ""
}

function is_among(member, list) {
    return member ~ /^[^ ]+$/ && index(" " list " ", " " member " ") > 0
}

function without(list, unwanted,    members, i, rest) {
    for (i = 1; i <= split(list, members); i++)
        if (!is_among(members[i], unwanted " " rest))
            rest = rest " " members[i]
    return substr(rest, 2)
}

function common(list, other) {
    return without(list, without(list, other))
}

function say(tag, text) {
    print tag, replace(text, "\n", " ")
}

function stop(text) {
    say("error", text)
    exit 1
}

function invalid(what, text, valid) {
    return "invalid " what " '" text "'; valid values: " valid
}

# TEXT as one word of the shell.
function quote(text) {
    return "'" replace(text, "'", "'\"'\"'") "'"
}

function scratch(name) {
    return quote(input("scratch") "/" name)
}

# The first line that a command prints.
function output_of(command,    line) {
    command | getline line
    close(command)
    return line ""
}
