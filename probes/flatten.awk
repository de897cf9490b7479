# Makes one C file of the probe: each #include "..." gives way to that file, the first time it is met.
#
# What only serves to join separate files is left out: our include guards, remarks to our linters,
# headings that name a file, and prototypes. Every internal function becomes static, and the comment above its prototype moves to
# its definition. A prototype stays if the function is called before it is defined, or has an attribute.
# The public functions stay external, and their prototypes and comments are left to walprobe.h.
# usage: awk -v licence=FILE -v version=VERSION -f flatten.awk probes/walprobe-probe.c

function resolve(from, name,    path) {
    path = from
    sub(/[^\/]*$/, "", path)
    while (sub(/^\.\.\//, "", name))
        sub(/[^\/]*\/$/, "", path)
    return path name
}

function keep(line, path) {
    text[++lines] = line
    in_header[lines] = path ~ /\.h$/
}

function gather(path,    line, status, parts, depth, guarded) {
    if (path in seen)
        return
    seen[path] = 1
    while ((status = (getline line < path)) > 0) {
        depth += (line ~ /^#if/) - (line ~ /^#endif/)
        if (line ~ /^#ifndef WP_[A-Z_]*_H$/) {
            guarded = (getline line < path)
        } else if (line ~ /^#include "/) {
            split(line, parts, "\"")
            gather(resolve(path, parts[2]))
        } else if (line ~ /^#include </ && depth == guarded) {
            if (!(line in seen))
                keep(line, path)
            seen[line] = 1
        } else if (depth >= guarded && line !~ /^ *\/\* (NOLINT|clang-format|[a-z_., ]*\.c \*\/)/) {
            sub(/ \/\* NOLINT \*\/$/, "", line)
            keep(line, path)
        }
    }
    keep("", path)
    if (status < 0) {
        print "flatten.awk: cannot read " path > "/dev/stderr"
        exit 1
    }
    close(path)
}

# The name of the function whose prototype or definition begins with LINE, or "".
function function_at(line) {
    if (line !~ /^[a-z]/ || line ~ /^(static|typedef) / || !match(line, /(wp|cli|walprobe)_[a-z0-9_]*\(/))
        return ""
    return substr(line, RSTART, RLENGTH - 1)
}

function find_definitions(    i, line, name, count, words) {
    for (i = 1; i <= lines; i++) {
        if (in_header[i] || text[i] ~ /^ *(\/\*|\* )/)
            continue
        if ((name = function_at(text[i])) != "" && !(name in defined))
            defined[name] = name in mentioned ? "late" : "first"
        line = text[i]
        gsub(/(struct|enum) [a-z_]*/, "", line)
        for (count = split(line, words, /[^a-z0-9_]+/); count > 0; count--)
            mentioned[words[count]] = 1
    }
}

function drop_prototypes(    i, name, first, last) {
    for (i = 1; i <= lines; i++) {
        if (!in_header[i] || (name = function_at(text[i])) == "")
            continue
        for (last = i; text[last] !~ /;$/;)
            last++
        if (text[last] ~ /WP_PRINTF/ || (name in defined && defined[name] == "late"))
            continue
        first = i
        if (text[i - 1] ~ /^(\/\*| \*).*\/$/)
            while (text[--first] !~ /^\/\*/)
                ;
        for (; first <= last; first++) {
            dropped[first] = 1
            if (first < i)
                contract[name] = contract[name] text[first] "\n"
        }
    }
}

function put_all(    i, line, name, previous, in_parameters) {
    for (i = 1; i <= lines; i++) {
        line = text[i]
        if (i in dropped || (line == "" && previous == ""))
            continue
        if ((name = function_at(line)) ~ /^walprobe_/)
            name = ""
        sub(/^extern const struct wp_/, "const struct wp_", line)
        if (name != "" || line ~ /^const struct wp_[a-z_]* wp_[a-z_]*( =|;)/ || line ~ /^wp_[a-z_]* wp_/)
            line = contract[name] "static " line
        else if (in_parameters)
            line = "       " line
        in_parameters = (name != "" || in_parameters) && line ~ /,$/
        print previous = line
    }
}

BEGIN {
    print "/* walprobe-probe.c, generated from the sources of walprobe " version ". Do not edit."
    print " *"
    while ((getline sentence < licence) > 0)
        print (sentence == "" ? " *" : " * " sentence)
    print " */"
    print ""
    gather(ARGV[1])
    find_definitions()
    drop_prototypes()
    put_all()
}
