#!/usr/bin/env bats
# pmcinject report: merging and converting.
load helpers
load reports

@test "the command explains itself" {
    matches "$(pmcinject --version)" '^pmcinject [0-9]+\.[0-9]+\.[0-9]+$'
    for command in "" report diff top; do
        contains "$(pmcinject $command --help)" Example
    done
    contains "$(pmcinject help diff)" --fail-over
    refused "'frobnicate' is not a command" frobnicate
    refused "pmcinject report --help" report --frobnicate
    refused "no report was given" report
    refused "'xml' is not a format" report --format xml a.json
}

@test "one report converts to what the library would have written" {
    sample json noted=1 idle=4 >one.json
    diff <(pmcinject report one.json) <(sample text noted=1 idle=4)
    diff <(pmcinject report --format csv one.json | cut -d, -f1-22,24-) <(sample csv noted=1 idle=4 | cut -d, -f1-22,24-)
    diff <(pmcinject report --format json one.json | jq 'del(.merged, (.. | .stddev?))') <(jq 'del(.. | .stddev?)' one.json)
}

@test "a stored report of schema 1 still opens" {
    merge "$ROOT/tests/fixtures/schema-1.json"
    holds 'region("step/touch") | .calls == 10 and (.counts["page-faults"] | .total == 150 and .p50 == 10 and .p99 == 20)'
    holds '(.threads | length) == 3 and .metrics["cpus-utilized"] > 0'
}

# As another program would write it: with none of the keys that a reader can do without.
basic() {
    jq 'del(.formulas, .advice, .marker_cost, .running, (.process | .start_ns, .cpu_ns, .unaccounted_cpu_ns),
        (.threads[] | .running, .cpu_ns, .wall_ns, .thread_count, .note),
        (.. | objects | select(has("p50")) | .samples, .running)) | .run = 7 | .process.rank = -1'
}

@test "a report with only the basic keys keeps its estimates, CPU times and usual metrics" {
    sample json | basic | jq '.metrics["cpus-utilized"] = 1.5' >basic.json
    merge basic.json
    holds '.run == "7" and .counts["page-faults"] == 20000 and region("outer").wall_ns.samples == 200'
    holds '[event("cycles").running, .threads[0].running.cycles, region("outer").counts.cycles.running] == [0.5, 0.5, 0.5]'
    holds '.metrics == {"cpus-utilized": 1.5} and warned("metric tiny is left out")'
    holds '.process.cpu_ns == 30000000 and (.threads[0] | .cpu_ns == 20000000 and .wall_ns == null)'
    jq 'del(.events[0])' basic.json >untimed.json
    merge untimed.json
    holds '[.process.cpu_ns, .threads[].cpu_ns, .merged.programs[].cpu_ns] | all(. == null)'
    lacks "$(pmcinject report untimed.json)" ' 0 ns'
}

@test "without start times, the images of a program that executes itself are told apart" {
    { sample json ended=2 wall=5; sample json ended=3 wall=9 sequence=1; sample json sequence=2 scale=2; } | basic | merge -
    holds '.counts["page-faults"] == 60000 and .process.ended == "exit"'
    sample json start=1799077874123456789 >original.json
    jq '.process.start_ns += 0' original.json | merge original.json -
    holds '.counts["page-faults"] == 20000'
}

@test "without histograms, percentiles are kept in one report and unknown in a sum" {
    for histogram in null '[]' '{"1000": 5}' '[[1, 2, 3]]'; do
        sample json | basic | jq "(.. | objects | select(has(\"p50\"))).histogram = $histogram" >a.json
        merge a.json
        holds 'region("outer").counts["page-faults"] | .p50 == 50 and .p99 == 99 and .samples == 200 and .histogram == []'
    done
    sample json pid=2 | jq '.run = "7"' | merge a.json -
    holds 'region("outer").counts["page-faults"] | .total == 20200 and .mean == 50.5 and .p50 == null'
    holds 'warned("percentiles are unknown")'
}

@test "a region that is only a part of a path has no figures across ranks" {
    for rank in 0 1; do sample json rank=$rank | jq 'del(.regions[0])'; done >job.json
    matches "$(pmcinject report job.json)" '^  outer +wall_ns +0 +n/a +n/a +n/a$'
}

@test "huge counts stay exact, and a sum that would not is refused" {
    sample json events=2 | sed 's/"page-faults":20000/"page-faults":9223372036854775807/' >a.json
    contains "$(pmcinject report a.json)" 9,223,372,036,854,775,807
    sample json events=2 pid=2 >b.json
    refused "the sum of page-faults is over 2^63" report a.json b.json
    sample json events=2 | sed 's/"total":10100,/"total":9223372036854775807,/' >a.json
    refused "the sums of the region outer are over 2^63" report a.json b.json
}

@test "a run's processes are summed by program, with the percentiles of all their calls" {
    sample json threads=1 pid=1 >first.json
    sample json threads=1 pid=2 scale=100 start=5001000 | jq '.process.command = ["/bin/other"]' >second.json
    merge first.json second.json
    holds '.counts["page-faults"] == 1010000 and .counts.never == null and event("cycles").running == 0.5'
    holds '.process | .pid == 1 and .wall_ns == 25000000'
    holds '[.merged.programs[] | [.name, .counts["page-faults"]]] == [["sample", 10000], ["other", 1000000]]'
    holds 'region("outer") | .calls == 200 and .metrics["per-call"] == 50.5 and (.wall_ns | .min == 1000
        and .max == 10000000 and .mean == 2550250 and (.stddev / 3227297 - 1 | fabs) < 0.001
        and (.p50 / 100000 - 1 | fabs) < 0.02 and (.p99 / 9800000 - 1 | fabs) < 0.02)'
    matches "$(pmcinject report first.json second.json)" '^  other +1 +10\.0 ms +1,000,000'
}

@test "a real process tree adds up" {
    preloaded PMC_OUTPUT=tree.jsonl sh -c "$BIN/report/workers 1 3; $BIN/report/workers 2 3; true"
    merge tree.jsonl
    holds '.merged.runs == 1 and region("step/touch").counts["page-faults"].total == 120'
    holds ".counts[\"page-faults\"] == $(jq -s '[.[].counts["page-faults"]] | add' tree.jsonl)"
    holds '([.threads[].counts["task-clock"]] | add) == .counts["task-clock"] and .process.command[0] == "sh"'
}

@test "of an image's reports only the last counts, and a file given twice counts once" {
    { sample jsonl sequence=2 scale=3; sample jsonl sequence=0 ended=3; sample jsonl sequence=1 ended=3 scale=2; } >live.jsonl
    merge live.jsonl live.jsonl
    holds '.counts["page-faults"] == 60000 and .process.ended == "exit"'
    sample jsonl start=10 ended=2 >>live.jsonl
    merge live.jsonl
    holds '.counts["page-faults"] == 80000 and .process.ended == "exit"'
}

@test "separate runs are repeats: their mean, with its confidence interval" {
    for run in 1 2 3; do sample jsonl run=$run scale=$run; done >runs.jsonl
    merge runs.jsonl
    holds '.merged.runs == 3 and .counts["page-faults"] == 40000 and region("outer").calls == 200'
    # 20,000 to 60,000 have a deviation of 20,000; times t = 4.303, over the root of 3.
    holds '.merged.repeats[0].counts["page-faults"] | .stddev == 20000 and (.ci95 - 49686 | fabs) < 5'
    holds '[.threads[].counts["page-faults"]] == [20000, 20000]'
    run -0 pmcinject report runs.jsonl
    contains "$output" 'mean of 3 runs'
    matches "$output" '40,000 +page-faults +\+-124\.2'
    matches "$(pmcinject report --format csv runs.jsonl)" ',repeats,.*,page-faults,.*,20000,60000,40000,'
}

@test "threads of one name are matched in order of creation, however they ended" {
    sample json run=1 | jq '.threads[].name = "omp"' >a.json
    sample json run=2 | jq '.threads[].name = "omp" | .threads |= reverse' >b.json
    merge a.json b.json
    holds '[.threads[].cpu_ns] == [10000000, 20000000]'
}

@test "a region that a run never entered costs it nothing, but an event that it did not count is unknown" {
    sample json run=1 events=3 name=rare name=usual >a.json
    sample json run=2 events=2 name=usual >b.json
    merge a.json b.json
    holds 'region("rare").counts["page-faults"].total == 5050 and region("usual").counts["page-faults"].total == 10100'
    holds '.counts.cycles == 20000 and region("usual").counts.cycles.total == 10100 and .merged.partial == []'
}

@test "counts of different scopes are never added, and an incomplete sum says so" {
    sample json pid=1 >a.json
    sample json pid=2 scope=0 >b.json
    merge a.json b.json
    holds '.counts.cycles == 20000 and .counts["cycles (all)"] == 20000 and warned("different scopes")'
    holds '.merged.partial == ["cycles", "cycles (all)"] and warned("cycles was not counted in every process")'
}

@test "ranks under mpiexec: min, mean, max and imbalance, without the launchers" {
    preloaded PMC_OUTPUT=job.json mpiexec -n 3 "$BIN/report/workers" 1 4
    merge job*.json
    holds '.merged.runs == 1 and [.merged.programs[].name] == ["workers"]'
    holds 'region("step/touch").counts["page-faults"].total == 240'
    holds '.merged.ranks[] | select(.path == ["step", "touch"]).counts["page-faults"]
        | [.samples, .min, .mean, .max, .max_rank, .imbalance] == [3, 40, 80, 120, 2, 1.5]'
    run -0 pmcinject report job*.json
    contains "$output" '3 ranks without the launchers'
    matches "$output" 'page-faults +3 +40 +80 +120 +2 +1\.50x'
}

@test "two jobs whose launchers were not preloaded are two repeats" {
    for job in 1 2; do
        mpiexec -n 2 env LD_PRELOAD="$LIB" PMC_OUTPUT=jobs.jsonl "$BIN/report/workers" 1 $((2 * job))
    done
    merge jobs.jsonl
    holds '.merged.runs == 2 and region("step/touch").counts["page-faults"].total == 90'
}

@test "ranks that share nothing but their numbers are one job, whichever launcher set them" {
    rank=0
    for variable in OMPI_COMM_WORLD_RANK PMIX_RANK SLURM_PROCID; do
        preloaded $variable=$((rank++)) PMC_OUTPUT=job.jsonl "$BIN/report/workers" 1 1
    done
    merge job.jsonl
    holds '.merged.runs == 1 and region("step").calls == 3 and (warned("rank") | not)'
    preloaded PMI_RANK=5 PMC_OUTPUT=job.jsonl "$BIN/report/workers" 1 1
    merge job.jsonl
    holds 'warned("only 4 of the ranks 0 to 5")'
}

@test "merging in steps gives what merging at once does" {
    for run in 1 2 3; do
        for rank in 0 1 2; do sample json run=$run rank=$rank pid=1$rank scale=$((run + 3 * rank)) >$run.$rank.json; done
    done
    pmcinject report -o once.json ./?.?.json
    pmcinject report -o part.json 1.0.json 1.1.json
    pmcinject report -o repeats.json part.json 1.2.json 2.?.json
    pmcinject report -o steps.json repeats.json 3.?.json
    figures() { jq '[.counts, .regions, .merged.runs, .merged.programs, .merged.ranks, .merged.repeats]
        | walk(if type == "number" then . * 10 | round else . end) | del(.. | .stddev?, .ci95?)' "$1"; }
    diff <(figures once.json) <(figures steps.json)
    diff <(pmcinject report once.json) <(pmcinject report steps.json)
}

@test "a merged report is not counted again beside its own parts" {
    sample json run=1 >a.json
    sample json run=2 >b.json
    merge a.json b.json
    refused "report.json is a merged report that already holds a process of a.json" report a.json report.json
    refused "already holds" report report.json b.json
    sample json run=2 pid=7 >late.json
    refused "report.json is a mean of repeats" report report.json late.json
}

@test "2,000 ranks merge in a tenth of the memory that they take" {
    sample jsonl threads=1 regions=20 | awk '{
        at = index($0, "\"rank\":null")
        for (rank = 0; rank < 2000; rank++) print substr($0, 1, at + 6) rank substr($0, at + 11)
    }' >job.jsonl
    (ulimit -d $(($(wc -c <job.jsonl) / 10240)) && merge job.jsonl)
    holds '.merged.ranks[0].wall_ns.samples == 2000 and region("region 19").calls == 200000'
}

@test "threads beyond 1,024 rows are folded, and still add up" {
    sample json threads=0 idle=1000 >a.json
    sample json threads=0 idle=1000 pid=2 | sed 's/"idle-/"other-/' >b.json
    merge a.json b.json
    holds '(.threads | length) == 1025 and (.threads[-1] | .name == "(others)" and .thread_count == 976 and .tid == null)'
    holds '([.threads[].counts["page-faults"]] | add) == .counts["page-faults"]'
}

@test "folders, pipes and standard input work, and the ending picks the format" {
    mkdir folder
    sample json pid=1 >folder/a.json
    sample jsonl pid=2 >folder/b.jsonl
    sample json pid=3 | merge folder - <(sample json pid=4)
    holds '.counts["page-faults"] == 80000'
    pmcinject report -o out.CSV folder
    matches "$(cat out.CSV)" ',sample,program,.*,page-faults,.*,40000,'
    refused "cannot write /dev/full: No space left" report -o /dev/full folder
}

@test "a report as editors and jq save it gives the same result" {
    sample json >plain.json
    { printf '\xef\xbb\xbf\r\n'; jq -S --tab . plain.json | sed 's/$/\r/'; echo; } >saved.json
    diff <(pmcinject report plain.json) <(pmcinject report saved.json)
}

@test "a file that is no report is named, with the cause" {
    sample json >good.json
    sample json pid=2 >other.json
    bad() { cat >bad.json && refused "$1" report other.json bad.json && refused "bad.json" diff good.json bad.json; }
    bad "empty" </dev/null
    head -c 1500 good.json | bad "truncated"
    echo '{"name": "package"}' | bad "not a pmcinject report"
    echo '[1, 2]' | bad "not a pmcinject report"
    sample text | bad "text report"
    sample csv | bad "CSV report"
    gzip <good.json | bad "compressed"
    iconv -t utf-16 good.json | bad "UTF-16"
    jq '.schema = 2' good.json | bad "schema 2 is newer"
    sed '/"path":\["outer"\]/s/"calls":200/"calls":-1/' good.json |
        bad "bad.json:$(grep -nm1 '"calls":200' good.json | cut -d: -f1): not a valid report: a count"
    refused "cannot read missing.json: No such file" report missing.json
    refused "/dev/zero: not a report" report /dev/zero
}

@test "lines that a kill cut short are left out, at the end or in the middle" {
    sample jsonl pid=2 >line.jsonl
    for length in 1 9 21 200 1501 $(($(wc -c <line.jsonl) - 2)); do
        { sample jsonl pid=1; head -c "$length" line.jsonl; sample jsonl pid=3; head -c "$length" line.jsonl; } >cut.jsonl
        run -0 merge cut.jsonl
        contains "$output" "cut.jsonl is truncated: only its 2 whole reports of 4"
        holds '.counts["page-faults"] == 40000 and warned("truncated")'
    done
    sed 's/^{"schema":/& /' cut.jsonl <(echo; sample jsonl pid=4) | merge -
    holds '.counts["page-faults"] == 60000'
}

@test "no damage to a report crashes the command" {
    for run in 1 2; do sample jsonl run=$run rank=$run threads=1 events=4 name=a; done | merge -
    python3 - "$BUILD/pmcinject" <<'PYTHON'
import random, re, subprocess, sys
random.seed(1)
text = re.sub(rb'"histogram":\[(\[\d+,\d+\]).*?\]\]', rb'"histogram":[\1]', open("report.json", "rb").read())
tokens = re.findall(rb'"[^"]*"|[\d.]+|.', text, re.S)
for trial in range(150):
    damaged = list(tokens)
    for _ in range(random.randint(1, 3)):
        spare = [b"null", b"0", b"1e308", b"9223372036854775807", b"[]", b"{}", b'""', b"", random.choice(tokens)]
        at = random.choice([i for i, token in enumerate(tokens) if len(token) > 1 or trial % 5 == 0])
        damaged[at] = random.choice(spare)
    open("damaged.json", "wb").write(b"".join(damaged))
    words = random.choice([["report"], ["report", "--format=html"], ["report", "--format=csv"],
                           ["diff", "--fail-over=task-clock=1%", "report.json"]])
    result = subprocess.run([sys.argv[1], *words, "damaged.json"], capture_output=True, timeout=60)
    assert result.returncode in (0, 1, 2) and b"runtime error" not in result.stderr, (trial, result)
PYTHON
}

@test "what an earlier run has left beside the report is no repeat" {
    for _ in 1 2 3; do measure sh -c '/bin/true; /bin/true'; done
    pmcinject report -o merged.out --format json report*.json
    holds '.merged.runs == 1 and (.merged.processes | length) == 3 and warned("main report is gone")' merged.out
}
