# ---- Answers that are known already: from site files, the command line or an earlier run ----

# The file has the packager's options and presets, as the shell's "set" prints them.
function read_presets(    line, variable, name) {
    while ((getline line <(input("scratch") "/presets")) > 0) {
        line = replace(line, "[\"'$\r]|\\\\r", "")
        variable = replace(line, "=.*", "")
        name = substr(variable, length("walprobe_cv_") + 1)
        # The cache of an older release has such a mark before each answer that it measured.
        if (("walprobe_cv_basis_" name) in preset)
            continue
        preset[variable] = substr(line, length(variable) + 2)
        if (name ~ /^verdict_/ && is_bad(preset[variable] ""))
            ruled_out = ruled_out " " replace(name, "verdict_", "")
        if (variable ~ /^walprobe_cv_/ && (name in allowed || name in methods))
            continue
        if (variable !~ /^(with|WITH|walprobe_site|walprobe_default|walprobe_cv_basis)_/)
            say("warning", "a site file sets " variable ", which this release does not know")
    }
}

function is_bad(verdict) {
    return is_among(verdict, "emulated fake unsupported")
}

function take_presets(    name, text) {
    for (name in allowed) {
        text = preset["walprobe_cv_" name]
        if (name ~ /^fast_/ && is_among(replace(name, "fast_", ""), ruled_out))
            answer(name, "no", "default", "a preset verdict rules it out")
        else if (is_among(text, allowed[name]))
            answer(name, text, "preset", "from walprobe_cv_" name)
        else if (text != "" && value[name] == "")
            stop(invalid("walprobe_cv_" name, text, allowed[name]))
    }
    if (preset["walprobe_site_block_size"] != "" && input("chooses") != "no")
        check_site()
}

# TEXT with each size in bytes, and without a commit's "x1" or ":1", which go without saying.
function in_bytes(text,    done, size, power) {
    while (match(text, /[0-9.]+ ?([kmg]i?)?b?/)) {
        done = done substr(text, 1, RSTART - 1)
        size = substr(text, RSTART, RLENGTH)
        text = substr(text, RSTART + RLENGTH)
        power = match(size, /[kmg]/) ? index("kmg", substr(size, RSTART, 1)) : 0
        done = done sprintf("%.0f", size * 1024 ^ power) " "
    }
    return replace(done text, "[x:]1 | |/s$", "")
}

# UNSAID is the value of a word that the host or the file leaves out.
function compare_with_site(name, ours, unsaid,    theirs) {
    theirs = preset["walprobe_" (name ~ /^default/ ? "" : "site_") replace(name, "-", "_")]
    theirs = either(theirs, unsaid)
    ours = either(ours, unsaid)
    if (theirs != "pinned" && in_bytes(tolower(theirs)) != in_bytes(tolower(ours)))
        say("warning", "the site file was made with " name "=" theirs ", but this build has " \
            ours "; give walprobe this package's words")
}

# Warns if walprobe made the site file for another log, or if a method in it would replace the
# host's default without having won against that.
function check_site(    block, direct, choice) {
    block = either(word["block-size"] "", "8k")
    direct = "write_method" in allowed ? value["write_method"] == "direct" : word["direct"] == "yes"
    compare_with_site("log", word["log"] "", "none")
    compare_with_site("commits", word["commits"] "", block)
    compare_with_site("align", word["align"] "", block)
    compare_with_site("recycled", word["recycled"] "", "no")
    compare_with_site("block-size", block)
    compare_with_site("segment-size", word["segment-size"] "", "16M")
    compare_with_site("workload", word["workload"] "", "any")
    compare_with_site("direct", direct ? "yes" : "no")
    compare_with_site("background", word["background"] "", "none")
    for (choice in methods)
        if (origin[choice] == "preset" && value[choice] != default_of[choice])
            compare_with_site("default-" word_for(choice), default_of[choice] "",
                              usual_method(choice, methods[choice]))
}

function checksum(commands) {
    return first(output_of("(echo @version@; " commands ") 2>/dev/null | cksum"))
}

# A record has a key, and NAME:VALUE:ORIGIN for each answer. It holds if it has this KEY.
function replay(record, key, remark,    entries, i, parts) {
    if (!is_among(key, record))
        return 0
    for (i = 1; i <= split(record, entries); i++)
        if (split(entries[i], parts, ":") == 3 && parts[1] in allowed)
            answer(parts[1], parts[2] "", parts[3] "", remark)
    return 1
}
