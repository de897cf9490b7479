# From server.tsv to a Markdown table, and a line "WORDS;CONDITION" for each target.

def trimmed($share): sort | (length * $share | floor) as $cut | .[$cut:length - $cut];
# The mean is of times, so that an insert that needs two syncs or three counts as the mix that it is.
def typical_rate: trimmed(0.1) | length / (map(1 / .) | add);
def spread: (trimmed(0.25) | max - min) / typical_rate;
def percent: "\(. * 100 | round)%";
def group_into(key; value): group_by(key) | map({key: (.[0] | key), value: map(value)}) | from_entries;

def judge:
  (map(select(.[2] == "run")) | group_into(.[3]; .[4] | tonumber)) as $runs
  | ($runs | map_values(typical_rate)) as $rates
  | ($rates | to_entries | max_by(.value)) as $best
  | (map(select(.[2] != "run")) | group_into(.[2]; .[3])) as $picks
  | ($picks | map_values(min_by($rates[.]))) as $worst
  | {rig: .[0][0], load: .[0][1], best: $best.key,
     ours: ($worst.matching + ($picks.matching | map(select(. == $worst.matching)) as $same
                               | if $same == . then "" else " (\($same | length) of \(length))" end)),
     loss: ($worst | map_values(1 - $rates[.] / $best.value)),
     noise: ($runs[$worst.platform] | spread),
     below_platform: (1 - $rates[$worst.matching] / $rates[$worst.platform])};

[split("\n")[] | select(. != "") | split("\t")] as $rows
| [$rows[] | select(.[2] == "platform") | .[:2] as $cell | [$rows[] | select(.[:2] == $cell)] | judge]
| "| rig | load | best setting | walprobe's choice | its loss | no workload named | platform default | if it exists | top row | noise |",
  "|---|---|---|---|---|---|---|---|---|---|",
  (.[] | "| \([.rig, .load, .best, .ours, (.loss | .matching, .unnamed, .platform, .exists, .["top-row"] | percent),
               (.noise | percent)] | join(" | ")) |"),
  (.[] | "\(.rig), \(.load): \(.loss.matching | percent) below the best;"
         + "\(.loss.matching) <= 0.15 && \(.below_platform) <= \(.noise)")
