# ---- The target's methods, and each choice's pin and default ----

# Builds conftest from conftest.c, and leaves the compiler's messages in "errors".
function compiles(flags) {
    flags = flags " -w -o " scratch("conftest") " " scratch("conftest.c")
    return system("{ " input("cc") " " flags "; } >" scratch("errors") " 2>&1") == 0
}

# Does the target have all the methods of PRESENT, and none of LACKING?
function target_matches(present, lacking,    file, method, name) {
    file = input("scratch") "/conftest.c"
    print "#include <fcntl.h>\n#include <unistd.h>\nint main(void) {\nvoid (*volatile f)();" >file
    for (method in symbol) {
        name = symbol[method]
        if (is_among(method, present))
            print "#ifndef " name "\nf = (void (*)())" name "; f();\n#endif" >file
        if (is_among(method, lacking))
            print "#ifdef " name "\n#error present\n#endif" >file
    }
    print "return 0; }" >file
    close(file)
    return compiles("-D_GNU_SOURCE -D_DARWIN_C_SOURCE")
}

# One question settles it on Linux. A compiler that fails on everything tells us nothing.
function find_absent_methods(    method, uncertain) {
    for (method in symbol)
        uncertain = uncertain " " method
    absent = "fsync_writethrough"
    if (target_matches(without(uncertain, absent), absent) || !target_matches("", ""))
        return
    absent = ""
    for (method in symbol)
        if (!target_matches(method, ""))
            absent = absent " " method
}

# The first value that an answer is given holds.
function answer(name, text, from, remark) {
    if (is_among(name, answered))
        return
    answered = answered " " name
    value[name] = text
    origin[name] = from
    detail[name] = remark
}

# The default of a host that names none: the named log's, else the platform's, else LIST's first.
function usual_method(choice, list,    usual) {
    usual = first(log_list[choice] "") " " common(preferred, methods[choice]) " " methods[choice]
    usual = first(without(usual, absent))
    return is_among(usual, list) ? usual : first(without(list, absent) " " list)
}

# There is a choice of how to write only if the host speaks of it.
function is_made(choice) {
    if (choice != "write_method" || log_list[choice] != "")
        return 1
    return word["write-method"] != "" || word["write-methods"] != ""
}

function is_wanted(choice) {
    return word["choices"] == "" || index(word["choices"], replace(choice, "_.*", "")) > 0
}

# Finds what a choice may be, its pin and its default, and tells the probe of them.
function consider_choice(choice,    name, listed, valid) {
    name = word_for(choice)
    listed = without(replace(word[name "s"] "", ",", " "))
    if (without(listed, methods[choice]) != "")
        stop(invalid(name "s", first(without(listed, methods[choice])), methods[choice]))
    valid = without(either(listed, methods[choice]), absent)
    if (valid == "") {
        say("warning", "the target has none of " name "s: " listed)
        valid = listed
    }
    if (is_made(choice) && is_wanted(choice))
        use_choice(choice, valid)
    else if (given(pin_option[choice]) != "")
        say("warning", "this package has no use for " spelt(pin_option[choice]))
    if (is_among(word[name] "", valid))
        answer(choice, word[name] "", "pinned", "by this package")
    else if (word[name] != "" && value[choice] == "")
        bad_pin = invalid(name, word[name] "", valid)
    find_default(choice, listed, valid)
    if (is_made(choice))
        tell_probe(choice, avoid_bad_methods(choice, listed, valid))
}

# The probe is needed for a choice that it would time, and for a verdict that is in the header.
function use_choice(choice, valid,    option) {
    add_answers("", choice, valid)
    shown = shown " directory_sync " methods[choice]
    if (choice != "tree_sync_method" || word["effort"] == "thorough")
        needed = needed " " choice
    if (choice in featured)
        needed = needed " verdict_" featured[choice]
    option = pin_option[choice]
    if (given(option, valid) != "")
        answer(choice, given(option), "pinned", "by " spelt(option))
}

function find_default(choice, listed, valid,    name) {
    name = "default-" word_for(choice)
    if (choice == "write_method" && word["direct"] == "yes" && is_made(choice))
        word[name] = "direct"
    if (is_among(word[name] "", valid))
        default_of[choice] = word[name]
    else if (word[name] != "" && value[choice] == "")
        stop(invalid(name, word[name] "", valid))
    else if (word[name] != "")
        say("warning", invalid(name, word[name] "", valid))
    listed = either(listed, either(log_list[choice] "", valid))
    if (default_of[choice] == "")
        default_of[choice] = usual_method(choice, listed)
}

# The probe knows nothing of presets. So its list is the host's, less the methods whose preset
# verdict is bad, as long as another is left.
function avoid_bad_methods(choice, listed, valid,    offered, kept) {
    offered = either(listed, either(log_list[choice] "", without(valid, on_request)))
    offered = common(offered " " default_of[choice], valid)
    kept = without(offered, ruled_out)
    if (kept == offered || kept == "" || fixed_method(choice) != "")
        return listed
    if (is_among(default_of[choice] "", ruled_out))
        default_of[choice] = usual_method(choice, kept)
    allowed[choice] = kept
    return kept
}

# The method of a choice that is not the probe's to make, or else nothing.
function fixed_method(choice) {
    if (choice in allowed)
        return either(value[choice] "", preset["walprobe_cv_" choice] "")
    # Any filesystem can write zeros, so the probe has nothing to warn of.
    if (choice == "extend_method" && word["extend-methods"] == "")
        return "write_zeros"
    return either(value[choice] "", default_of[choice] "")
}

function tell_probe(choice, list,    name) {
    name = word_for(choice)
    if (fixed_method(choice) != "")
        add_argument(name, fixed_method(choice))
    if (list != "")
        add_argument(name "s", replace(list, " ", ","))
    if (is_method_word("default-" name) && (list != "" || word["default-" name] != ""))
        add_argument("default-" name, default_of[choice] "")
}
