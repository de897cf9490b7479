# Reads the lines "old|new QUESTION ANSWER" of one or more runs of each side. For each question that
# got more than one answer, prints "differs" or "varies", the question, and what each side said.

index(ignored, " " $2 " ") { next }
!($2 in answers) { questions[++count] = $2 }
!(($2, $3) in known) { known[$2, $3]; answers[$2] = answers[$2] " " $3 }
{ times[$1, $2, $3]++ }

function ever_agree(question,    list, size, i) {
    size = split(answers[question], list)
    for (i = 1; i <= size; i++)
        if (times["old", question, list[i]] > 0 && times["new", question, list[i]] > 0)
            return 1
    return 0
}

function said(side, question,    list, size, i, text) {
    size = split(answers[question], list)
    for (i = 1; i <= size; i++)
        if (times[side, question, list[i]] > 0)
            text = text " " list[i] " x" times[side, question, list[i]]
    return text == "" ? " nothing" : text
}

END {
    for (n = 1; n <= count; n++) {
        question = questions[n]
        old = said("old", question)
        new = said("new", question)
        if (old == new && split(answers[question], unused) == 1)
            continue
        newly_real = new ~ / real/ && old !~ / real/
        differs = newly_real || !ever_agree(question)
        print (differs ? "differs" : "varies"), question ": old" old "; new" new
    }
}
