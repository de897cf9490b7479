# ---- The host's words, and then the packager's: the later of two holds ----

function read_words(    line) {
    while ((getline line <(input("scratch") "/words")) > 0)
        take_word(line, replace(line, "=.*", ""))
@each setting@    take_option("@option@", "@word@", "@values@")
    needed = input("needs")
    if (input("chooses") == "no")
        add_argument("no-timing", "yes")
}

# The words that describe the log go to the probe as they are, and it judges their values.
function take_word(line, name,    text) {
    text = line == name ? "yes" : substr(line, length(name) + 2)
    if (!is_among(name, probe_words " @build_words@") && !is_method_word(name))
        stop("unknown option '" line "'")
    if (name == "choices" && (text ",") !~ /^((@shorts/|@),)+$/)
        stop(invalid(name, text, "@shorts@, with commas between"))
    if (is_among(name, "recycled direct installed opt-in") && !is_among(text, "yes no")) {
        say("warning", invalid(name, text, "yes no"))
        return
    }
    if (is_among(name, probe_words))
        add_argument(name, text)
    set_word(name, text)
}

function is_method_word(name) {
    return name ~ /^(default-(@defaulted/|@)-method|(@listed/|@)-methods?)$/
}

function add_argument(name, text) {
    arguments = arguments " " quote("--" name "=" text)
}

function set_word(name, text) {
    word[name] = text
    if (name == "commits" || name == "align")
        word["workload"] = "log"
    if (name == "log")
        take_log(text)
}

# Takes the words that a log has on this target. Its lists of methods replace any earlier lists,
# but are kept apart in log_list[], since they bind no pin or default.
function take_log(name,    target, words, i, parts) {
    if (log_words[name, "ANY"] == "")
        say("warning", "invalid log '" name "'")
    if (!is_among("fsync_writethrough", absent))
        target = "MACOS"
    else if (is_among("syncfs", absent))
        target = "BSD"
    word["recycled"] = ""
    for (i = 1; i <= choice_count; i++)
        word[word_for(choices[i]) "s"] = log_list[choices[i]] = ""
    for (i = 1; i <= split(log_words[name, "ANY"] log_words[name, target], words); i++) {
        split(words[i], parts, "=")
        if (sub(/-methods$/, "_method", parts[1]))
            log_list[parts[1]] = replace(parts[2] "", ",", " ")
        else
            set_word(parts[1], either(parts[2] "", "yes"))
    }
}

function word_for(choice) {
    return replace(choice, "_", "-")
}

# A packager's option, as this build system spells it.
function spelt(option) {
    if (input("system") == "configure")
        return (option == "wal-probe" ? "--enable-" : "--with-") option
    return input("system") == "meson" ? option : toupper(replace(option, "-", "_"))
}

# The packager's value for an option, which must be among VALID if that lists any.
function given(option, valid,    text) {
    text = preset["with_" replace(option, "-", "_")]
    if (text != "" && valid != "" && !is_among(text, valid))
        stop(invalid(spelt(option), text, valid))
    return text
}

function take_option(option, name, valid) {
    if (given(option, valid) == "")
        return
    word[name] = given(option)
    add_argument(name, word[name] "")
}
