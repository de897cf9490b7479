# ---- Running the probe ----

# Why the probe may not run, or else nothing.
function why_not_run() {
    if (input("wish") == "no" && input("system") == "configure")
        return "--disable-wal-probe was given"
    if (input("wish") == "no")
        return spelt("wal-probe") " is off"
    if (input("cross") == "yes")
        return "cross-compiling"
    if (input("wish") != "auto" || input("place") != "")
        return ""
    if (input("epoch") != "")
        return "SOURCE_DATE_EPOCH is set"
    return word["opt-in"] == "yes" ? spelt("wal-probe") " was not given" : ""
}

function is_installed(    versions) {
    versions = "{ echo @version@; walprobe --version 2>/dev/null || echo 0; } | sed 's/.* //'"
    return output_of(versions " | sort -t . -k 1,1n -k 2,2n -k 3,3n") == "@version@"
}

# Returns what went wrong, or else nothing.
function build_probe(    source, protocol) {
    source = either(word["source"] "", input("source"))
    if (word["source"] ~ /^[^\/]/)
        source = input("top") "/" source
    if (system("cat 2>/dev/null <" quote(source) " >" scratch("conftest.c")) != 0)
        return "is missing: there is no " source
    protocol = output_of("grep '^#define WALPROBE_PROTOCOL ' " scratch("conftest.c"))
    if (replace(protocol, "[^0-9]", "") != "@protocol@")
        return "does not speak protocol @protocol@ as its module does; run walprobize"
    # The probe is C99, whatever the host is, and waits on the disk, so it needs no optimiser.
    # These are for a C compiler, a C++ compiler, and one such as c99 that refuses both.
    if (compiles("-O0 -g0 -pipe -std=gnu99") || compiles("-O0 -g0 -x c -std=gnu99") || compiles(""))
        return ""
    return "did not compile: " output_of("cat " scratch("errors"))
}

# Leaves its output in "reply". Returns what went wrong, or else nothing.
function run_probe(program, place,    command, status, error) {
    say("log", "running with" replace(arguments, "'", ""))
    command = program " --format=configure" arguments " -- " place
    status = output_of(command " >" scratch("reply") " 2>" scratch("errors") "; echo $?")
    if (reply_has("^end$"))
        return ""
    error = output_of("cat " scratch("errors"))
    if (error ~ /invalid --/)
        stop("cannot measure: " error)
    return "failed with status " status ": " error
}

function reply_has(pattern) {
    return system("grep -E '" pattern "' " scratch("reply") " >/dev/null") == 0
}

# The build machine is not the server. A fault of its filesystem, or one that every sync shares, as
# on tmpfs or under eatmydata, says nothing about the systems on which the package will run.
function is_build_fault(method, verdict,    syncs) {
    if (input("place") != "" || !is_bad(verdict) || is_among(method, absent))
        return 0
    if (is_among(method, methods["prealloc_method"]))
        return 1
    syncs = replace(methods["sync_method"], " ", "|")
    return !reply_has("^answer verdict_(" syncs ") (real|unverified)")
}

# Takes only answers that we asked for, and only values that they can have.
function take_answer(name, text, from, remark) {
    if (!(name in allowed) || !is_among(text, allowed[name]))
        return
    if (is_build_fault(replace(name, "verdict_", ""), text))
        answer(name, "unverified", "default", text " here; see " spelt("wal-probe-dir"))
    else
        answer(name, text, from, remark)
}

function read_reply(    line, parts, text) {
    while ((getline line <(input("scratch") "/reply")) > 0) {
        split(line, parts)
        text = substr(line, length(parts[1]) + 2)
        if (parts[1] == "log")
            say("log", text)
        if (parts[1] == "warning")
            say("warning", text " (See " spelt("wal-probe-dir") ".)")
        if (parts[1] == "departs" && input("place") == "")
            say("note", parts[2] " was measured in the build directory, which is" \
                substr(text, length(parts[2]) + 1) "; if the server's storage differs, " \
                "name a directory on it with " spelt("wal-probe-dir"))
        if (parts[1] == "answer")
            take_answer(parts[2] "", parts[3] "", parts[4] "",
                        replace(text, "^[^ ]* [^ ]* [^ ]* ?", ""))
    }
}

# Returns why nothing was measured, or else nothing.
function ask_probe(place,    installed, trouble) {
    installed = word["installed"] == "yes"
    if (bad_pin != "")
        stop("cannot measure: " bad_pin)
    if (installed && !is_installed()) {
        say("note", "walprobe @version@ or later is not installed, so the defaults are kept")
        return "there is no probe"
    }
    if (!installed)
        trouble = build_probe()
    if (trouble == "")
        trouble = run_probe(installed ? "walprobe" : scratch("conftest"), place)
    say("probe", trouble == "" ? "done" : "failed")
    if (trouble != "") {
        system("cat " scratch("errors") " >&2")
        say("warning", "nothing was measured, so the defaults are kept: the probe " trouble)
        return "the probe did not run"
    }
    read_reply()
    if (!reply_has("^answer (verdict_fsync real|[a-z_]*_method [a-z_]* measured)"))
        return "no sync was shown real, and no race was finished"
    return reply_has("^answer .* default the timing ended") ? "a race was not finished" : ""
}

# It changes with what is asked, and when another filesystem is mounted on the place. Only some
# systems have this stat, and df alone does not tell a device that was formatted again.
function find_storage_key(place,    asked, facts) {
    asked = "echo " words_key arguments "; cat " scratch("presets")
    facts = "pwd -P; stat -f -c %T:%i .; df -P . | awk '{ print $1, $6 }'"
    storage_key = checksum(asked "; CDPATH= cd " place "; " facts)
}

function measure(    place) {
    # No path may look like an option.
    place = quote(replace(either(input("place"), "."), "^-", "./-"))
    if (system("test -d " place) != 0)
        stop(spelt("wal-probe-dir") " '" input("place") "' is not an existing directory")
    if (bad_pin != "")
        say("warning", bad_pin)
    why_default = "no measurement was needed"
    if (without(needed, answered) == "")
        return
    why_default = why_not_run()
    if (why_default != "" && input("system") != "configure")
        say("note", "nothing was measured, so the defaults are kept: " why_default)
    if (why_default == "")
        find_storage_key(place)
    if (why_default == "" && !replay(input("cache"), storage_key, "cached"))
        why_default = ask_probe(place)
    if (why_default != "" && input("wish") == "required")
        stop("a measurement is required, but " why_default)
}
