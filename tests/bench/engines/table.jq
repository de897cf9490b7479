# From $rounds and $choices to Markdown tables, and a line "target;VERDICT;WORDS" for each target.
#
# Two settings are compared round by round. A comparison is a ratio of rates, with the bounds that
# it lies above, and below, with 95% confidence each. If a limit lies between them, it is unresolved.

def mean: add / length;
def student($freedom): [6.31, 2.92, 2.35, 2.13, 2.02, 1.94, 1.89, 1.86, 1.83][$freedom - 1] // (1.645 + 1.7 / $freedom);
def fixed: (. * 100 | round) as $n | "\($n / 100 | floor).\($n % 100 + 100 | tostring | .[1:])";
def count(condition): map(select(condition)) | length;
def row: "| \(join(" | ")) |";
def heading: row, (map("---") | row);
def named: split("+") | map(select(. != "-")) | if . == [] then "(no setting)" else join(", ") end;
def shown: (.ratio | fixed) + (if .low == .high or .low == 0 then "" else " (\(.low | fixed) to \(.high | fixed))" end);

# Of a case's rates: how many times as fast setting $a is as $b.
def compare($a; $b):
  ([.[$a], .[$b]] | transpose | map(.[0] / .[1] | log)) as $logs
  | ($logs | length) as $n | ($logs | mean) as $mean
  | (if $a == $b then 0 elif $n < 2 then infinite
     else ($logs | map(pow(. - $mean; 2)) | add / ($n - 1) / $n | sqrt) * student($n - 1) end) as $margin
  | {ratio: ($mean | exp), low: ($mean - $margin | exp), high: ($mean + $margin | exp)};

def within_15_percent($setting):
  [keys[] as $other | compare($setting; $other)]
  | if any(.high < 0.85) then "missed" elif all(.low >= 0.85) then "met" else "unresolved" end;

# Does a setting agree with [sync, prealloc, write] in all that the engine can set?
def agrees($methods): split("+") | length == 3 and ([., $methods] | transpose | all(.[0] == "-" or .[0] == .[1]));

def choices: ["sync_method", "prealloc_method", "write_method"];

def timed_us($choice; $method):
  first(.timings[] | select(.workload == "log" and .choice == $choice and .method == $method) | .mean_us + (.creation_us // 0));

# For each method in which a setting differs from the default: walprobe's ratio, or null.
def predicted_ratios($report; $default):
  [[choices, split("+")[:3], ($default | split("+"))] | transpose[] | select(.[1] != .[2]) as [$choice, $method, $usual]
   | ($report | timed_us($choice; $usual) / timed_us($choice; $method)) // null];

# walprobe varies one method at a time, and multiplies the gains of those that it chose.
# The log is the bottleneck if the engine needs, in memory, at most a fifth of a commit's time.
def predictions($report; $ours; $default; $rate_in_memory):
  . as $rates
  | [keys[] | select(. != $default and (split("+") | length) == 3) | . as $setting
     | predicted_ratios($report; $default) | select(all(. != null) and (length == 1 or $setting == $ours))
     | (map(log) | add | exp) as $predicted
     | ($rates | compare($setting; $default)) as $measured
     | {$setting, $predicted, $measured,
        verdict: (if $rate_in_memory == null then "no run in memory"
                  elif ([$rates[$setting, $default] | mean] | max) > $rate_in_memory / 5 then "not the bottleneck"
                  elif $predicted > 1.2 * $measured.high or $predicted < 0.8 * $measured.low then "missed"
                  elif $predicted <= 1.2 * $measured.low and $predicted >= 0.8 * $measured.high then "met"
                  else "unresolved" end)}];

def judge($report; $rate_in_memory):
  .default as $default | .rates as $rates
  # If segments are reused, the way in which they were first made is not what the engine runs on.
  | ([$report.choices[choices[]].value] | if $report.settings.recycled then .[1] = "recycle" else . end) as $chosen
  | ($rates | keys | map(select(agrees($chosen)))[0]
     // error("\($chosen) is no setting of the engine with the default \($default)")) as $ours
  | ($rates | to_entries | max_by(.value | map(log) | mean).key) as $best
  | ($rates | compare($best; $default)) as $gain | ($rates | compare($ours; $default)) as $ours_to_default
  | ($rates | within_15_percent($ours)) as $near_best
  | . + {$ours, $best, $gain, $ours_to_default, $near_best,
         ours_to_best: ($rates | compare($ours; $best)),
         default_near_best: ($rates | within_15_percent($default)),
         not_slower: (if $ours_to_default.high < 1 then "missed" elif $ours_to_default.low == 0 then "unresolved" else "met" end),
         gain_found: (if $gain.ratio < 1.3 then null elif $gain.low <= 1 then "unresolved"
                      elif $near_best == "missed" or $ours == $default then "missed"
                      elif $ours_to_default.low > 1 then "met" else "unresolved" end),
         predictions: (if .rig | contains(",") then [] else $rates | predictions($report; $ours; $default; $rate_in_memory) end)};

def case_table:
  (["engine", "disk,clients,load", "rounds", "default, commits/s", "best setting", "best / default", "our choice", "ours / default",
    "ours / best", "ours within 15%", "default within 15%"] | heading),
  (.[] | [.engine, .rig, (.rates[.default] | length, (1 / (map(1 / .) | mean) | if . < 10 then fixed else round end) | tostring),
          (.best | named), (.gain | shown), (if .ours == .default then "the default" else .ours | named end),
          (.ours_to_default, .ours_to_best | shown), .near_best, .default_near_best] | row);

def prediction_table:
  (["engine", "disk", "setting", "predicted / default", "measured / default", "within 20%"] | heading),
  (.[] | [.engine, .rig] + (.predictions[] | [(.setting | named), (.predicted | fixed), (.measured | shown), .verdict]) | row);

def tally($words):
  {$words, met: count(. == "met"), missed: count(. == "missed"), unresolved: count(. == "unresolved")}
  | .verdict = (if .missed > 0 then "missed" elif .met > 0 then "met" elif .unresolved > 0 then "unresolved" else "no case" end);

def targets:
  (map(.near_best) | tally("our choice is within 15% of the best setting")) as $ours
  | [$ours,
     (map(.not_slower) | tally("our choice is not slower than the default")),
     (map(.gain_found) | tally("a gain of 30% or more is found")),
     (map(.predictions[].verdict) | tally("the predicted ratio is within 20%, where the log is the bottleneck")),
     (map(.default_near_best) | tally("\"keep the default\" is within 15% of the best setting less often")
      | .verdict = (if $ours.missed < .missed and $ours.met > .met then "met"
                    elif $ours.unresolved + .unresolved > 0 and $ours.missed <= .missed then "unresolved" else "missed" end))];

($rounds | split("\n") | map(select(. != "") | split("\t")) | group_by([.[1], .[0]])
 | map({rig: .[0][0], engine: .[0][1], default: .[0][2],
        rates: (group_by(.[4]) | map({key: .[0][4], value: (sort_by(.[3] | tonumber) | map(.[5] | tonumber))}) | from_entries)})) as $measured
| ($measured | map(select(.rig == "memory") | {key: .engine, value: (.rates[.default] | max)}) | from_entries) as $in_memory
| [$measured[] | select(.rig | startswith("memory") | not) | . as $case
   | ($choices | map(select(.rig == $case.rig and .engine == $case.engine))[0].report
      // error("walprobe was not asked about \($case.engine) on \($case.rig)")) as $report
   | judge($report; $in_memory[.engine])]
| if . == [] then error("no engine was measured") else . end
| map(select(.engine == "regression-2010")) as $history
| map(select(.engine != "regression-2010")) as $cases
# An engine with one setting cannot be got wrong, so it counts for nothing.
| ($cases | map(select(.rates | length > 1)) | targets) as $targets
| (["target", "met", "missed", "unresolved"] | heading),
  ($targets[] | [.words, (.met, .missed, .unresolved | tostring)] | row),
  "", ($cases | case_table), "", ($cases | prediction_table),
  ($history | select(. != []) | "", "The regression of 2010 (wal_buffers=64kB, bulk insert, open_datasync as the default), not counted above:", "", case_table),
  ($targets[] | "target;\(.verdict);\(.words): \(.met) met, \(.missed) missed, \(.unresolved) unresolved"),
  ($history[] | "target;\(.gain_found // "missed");the regression of 2010 is avoided")
