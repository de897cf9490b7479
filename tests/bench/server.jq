# From server.tsv to a Markdown table, and a line "WORDS;CONDITION" for each target.

def median: sort | (.[(length - 1) / 2 | floor] + .[length / 2 | floor]) / 2;
def percent: "\(. * 100 | round)%";

def judge:
  (map(select(.[2] == "run")) | group_by(.[3]) | map({key: .[0][3], value: map(.[4] | tonumber)}) | from_entries) as $runs
  | ($runs | map_values(median)) as $rates
  | ($rates | to_entries | max_by(.value)) as $best
  | (map(select(.[2] != "run") | {key: .[2], value: .[3]}) | from_entries) as $rules
  | {rig: .[0][0], workload: .[0][1], best: $best.key, ours: $rules.matching,
     loss: ($rules | map_values(1 - $rates[.] / $best.value)),
     noise: ($runs[$rules.platform] | (max - min) / median),
     below_platform: (1 - $rates[$rules.matching] / $rates[$rules.platform])};

[split("\n")[] | select(. != "") | split("\t")] as $rows
| [$rows[] | select(.[2] == "matching") | .[:2] as $cell | [$rows[] | select(.[:2] == $cell)] | judge]
| "| rig | load | best setting | walprobe's choice | its loss | no workload named | platform default | if it exists | top row | noise |",
  "|---|---|---|---|---|---|---|---|---|---|",
  (.[] | "| \([.rig, .workload, .best, .ours, (.loss | .matching, .unnamed, .platform, .exists, .["top-row"] | percent),
               (.noise | percent)] | join(" | ")) |"),
  (.[] | "\(.rig), \(.workload): \(.loss.matching | percent) below the best;"
         + "\(.loss.matching) <= 0.15 && \(.below_platform) <= \(.noise)")
