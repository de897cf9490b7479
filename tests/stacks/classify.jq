# Holds one JSON report against the truth, and prints: CLASS, truth and verdict, with tabs between.
# $witness is the witness's output, $stated is what the stack states or "", $chance lists the methods
# that may be safe by chance, and $remote and $doubt_suffices are the stack's marks, as booleans.
#
#   right   real, with its flush confirmed, on a safe stack; or fake on an unsafe one
#   WRONG   any other real or fake
#   MISSED  unverified on an unsafe local stack
#   blind   unverified on a safe local stack
#   remote  unverified on a network filesystem

def methods: "fdatasync", "fsync", "open_datasync", "open_sync";

def truth($method):
    [$witness | splits("\n") | split(" ") | select(.[0] == $method) | {safe: .[2], commits: .[3]}] |
    if $stated != "" then $stated
    elif any(.safe != "0") and ($chance | split(" ") | any(. == $method)) then "by chance"
    elif all(.safe == .commits) then "safe"
    else "unsafe" end;

def class($truth):
    if .value == "fake" then (if $truth == "unsafe" or $truth == "by chance" then "right" else "WRONG" end)
    elif .value != "real" then
        (if $remote and .value == "unverified" then "remote"
        elif $truth == "safe" or $doubt_suffices then "blind"
        else "MISSED" end)
    elif $remote or .flush == "unobserved" then "WRONG"
    elif $truth == "safe" or $truth == "by chance" then "right"
    else "WRONG" end;

def verdict: if .value == "real" then "real/\(.flush)" else .value end;

# The commonest answer, and then the methods that have another.
def summary(answer):
    group_by(answer) | sort_by(-length) |
    [(.[0][0] | answer), (.[1:][] | "\(.[0] | answer) for \(map(.method) | join(", "))")] | join("; ");

[methods as $method | .verdicts[$method] | truth($method) as $truth |
    {$method, $truth, class: class($truth), verdict: verdict}] |
[first(("WRONG", "MISSED", "blind", "remote", "right") as $worst | select(any(.class == $worst)) | $worst),
    summary(.truth), summary(.verdict)] | @tsv
