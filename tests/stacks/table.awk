# Makes one Markdown table, with a line for each stack, out of run.sh's rows:
# stack, kernel, class, truth, verdict, and the reason why a truth is stated.
BEGIN { FS = "\t" }

!($1 in reason) { stacks[++stack_count] = $1 }
!($2 in known) { kernels[++kernel_count] = $2; known[$2] }
{
    reason[$1] = $6
    for (column = 3; column <= 5; column++)
        cells[$1, $2, column] = $column
    tally[$2, $3]++
}

# Once if the kernels agree, and else for each.
function cell(stack, column,    k, text, first, each, differs) {
    for (k = 1; k <= kernel_count; k++) {
        text = (stack, kernels[k], column) in cells ? cells[stack, kernels[k], column] : "not run"
        each = each (k > 1 ? ". " : "") kernels[k] ": " text
        if (k == 1)
            first = text
        differs = differs || text != first
    }
    return differs ? each : text
}

END {
    print "| stack | truth | verdict | class |"
    print "|---|---|---|---|"
    for (s = 1; s <= stack_count; s++) {
        stack = stacks[s]
        stated = reason[stack] == "" ? "" : " (stated: " reason[stack] ")"
        print "| " stack " | " cell(stack, 4) stated " | " cell(stack, 5) " | " cell(stack, 3) " |"
    }
    print ""
    class_count = split("right WRONG MISSED blind remote", classes, " ")
    for (k = 1; k <= kernel_count; k++) {
        printf "Linux %s:", kernels[k]
        for (c = 1; c <= class_count; c++)
            printf " %d %s%s", tally[kernels[k], classes[c]], classes[c], c < class_count ? "," : ".\n"
    }
}
