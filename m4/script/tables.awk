# ---- The tables, made from the probe's own rows ----

function load_tables() {
@each choice@    add_choice("@name@", "@option@", "@purpose@", "@methods@")
    preferred = "@preferred@"  # the default wherever it exists
    on_request = "@on_request@"  # chosen only if the host asks
    # A target has each of these methods if it has the symbol.
@each symbol@    symbol["@name@"] = "@symbol@"
    # The method of a choice whose verdict and race are in the header.
@each feature@    featured["@choice@"] = "@method@"
@each log@    add_log("@name@", "@system@", "@words@")
    probe_words = "@log_words@"
    verdicts = "@verdicts@"
    checks = methods["sync_method"] " @checks@"
    add_answers("verdict_", checks, verdicts)
    add_answers("fast_", "@featured@", "yes no")
}

function add_choice(choice, option, text, list) {
    choices[++choice_count] = choice
    pin_option[choice] = option
    purpose[choice] = text
    methods[choice] = list
}

function add_log(name, target, list) {
    log_words[name, target] = log_words[name, target] " " list
}

# Adds an answer that is to be found for each of LIST, and the values that it may have.
function add_answers(prefix, list, valid,    names, i) {
    for (i = 1; i <= split(list, names); i++) {
        answers[++answer_count] = prefix names[i]
        allowed[prefix names[i]] = valid
    }
}
