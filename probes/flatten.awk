# Makes one C file of the probe: each #include "..." gives way to that file, the first time it is met.
# What has no meaning in one file is left out: our include guards, and remarks to our linters.
# usage: awk -v licence=FILE -v version=VERSION -f flatten.awk probes/walprobe-probe.c

function resolve(from, name,    path) {
    path = from
    sub(/[^\/]*$/, "", path)
    while (sub(/^\.\.\//, "", name))
        sub(/[^\/]*\/$/, "", path)
    return path name
}

function put(line) {
    if (line != "" || last != "")
        print line
    last = line
}

function emit(path,    line, status, parts, depth, guarded) {
    if (path in seen)
        return
    seen[path] = 1
    while ((status = (getline line < path)) > 0) {
        depth += (line ~ /^#if/) - (line ~ /^#endif/)
        if (line ~ /^#ifndef WP_[A-Z_]*_H$/) {
            guarded = (getline line < path)
        } else if (line ~ /^#include "/) {
            split(line, parts, "\"")
            emit(resolve(path, parts[2]))
        } else if (line ~ /^#include </ && depth == guarded) {
            if (!(line in seen))
                put(line)
            seen[line] = 1
        } else if (depth >= guarded && line !~ /^ *\/\* (NOLINT|clang-format)/) {
            put(line)
        }
    }
    put("")
    if (status < 0) {
        print "flatten.awk: cannot read " path > "/dev/stderr"
        exit 1
    }
    close(path)
}

BEGIN {
    print "/* walprobe-probe.c, generated from the sources of walprobe " version ". Do not edit."
    print " *"
    while ((getline text < licence) > 0)
        print (text == "" ? " *" : " * " text)
    print " */"
    print ""
    emit(ARGV[1])
}
