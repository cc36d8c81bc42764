#!/usr/bin/env bats
# The environment and the INI file.
load helpers
load plan

setup_file() {
    plan_prepare
}

setup() {
    common_setup
}

# from_file TEXT [NAME=VALUE...]: the plan with that file, in which printf's escapes work.
from_file() {
    printf '%b' "$1" >my.ini
    plan PMC_CONFIG=my.ini "${@:2}"
}

@test "the environment beats the file, which beats the program's events and the default" {
    plan
    holds '.names == ["task-clock", "page-faults", "context-switches"] and .warnings == []'
    export PROGRAM_EVENTS=faults
    plan
    holds '.names == ["faults"]'
    put config/pmcinject/pmcinject.ini '[pmcinject]\nevents = cs\ninterval = 2s'
    plan
    holds '.names == ["cs"] and .interval_ns == 2e9'
    plan PMC_EVENTS=minor-faults PMC_INTERVAL=
    holds '.names == ["minor-faults"] and .interval_ns == 0'
    plan PMC_CONFIG=/dev/null
    holds '.names == ["faults"] and .warnings == []'
}

@test "the file is found under HOME, and never through the working folder" {
    put home/.config/pmcinject/pmcinject.ini 'events = cs'
    put pmcinject/pmcinject.ini 'events = faults'
    put pmcinject.ini 'events = faults'
    plan XDG_CONFIG_HOME=. HOME="$PWD/home"
    holds '.names == ["cs"]'
}

@test "every option takes its values" {
    plan PMC_OUTPUT=out.JSONL PMC_ONLY='a*, b' PMC_INTERVAL='1.5 s' PMC_MARKERS='PAPI, openmp' \
        PMC_SOURCE=rusage PMC_READ=syscall
    holds '.output == "out.JSONL" and .format == 2 and .only == ["a*", "b"] and .markers == 5
        and .interval_ns == 1.5e9 and .source == 1 and .read == 2 and .warnings == []'
    plan PMC_OUTPUT=out.json PMC_FORMAT=csv PMC_INTERVAL=100ms
    holds '.format == 3 and .interval_ns == 1e8'
    from_file 'output = ~/a.csv' HOME=/home/me
    holds '.output == "/home/me/a.csv" and .format == 3'
    plan PMC_OUTPUT=a.json/report PMC_INTERVAL=off
    holds '.format == 0 and .interval_ns == 0 and .warnings == []'
}

@test "a wrong value says what is expected, and leaves the file's value or the default" {
    from_file 'format = json\nread = fast\n' PMC_FORMAT=xml PMC_INTERVAL=5 PMC_MARKERS=papi,vtune
    holds '.format == 1 and .interval_ns == 0 and .markers == 0 and .read == 0
        and warned("PMC_FORMAT=xml is ignored: expected text, json")
        and warned("PMC_INTERVAL=5 is ignored: expected a time")
        and warned("papi, likwid and openmp") and warned("my.ini:2: read = fast is ignored")'
    for interval in 1us -1s 1e999s 1,5s ms; do
        plan PMC_INTERVAL=$interval
        holds '.interval_ns == 0 and warned("PMC_INTERVAL")'
    done
}

@test "a misspelt variable gets a warning, and another program's does not" {
    plan PMC_EVENT=cs PMC_OUPTUT=x PMC_CONF1G=y PMC_RUN=1 PMC_DATABASE=z
    holds '(.warnings | length) == 3 and warned("PMC_EVENT is not a setting; did you mean PMC_EVENTS?")
        and warned("did you mean PMC_OUTPUT?") and warned("did you mean PMC_CONFIG?")'
}

@test "commas inside C++ names do not split the functions" {
    plan PMC_FUNCTIONS='a, std::map<int, int>::at(int, char)@libx.so,operator<<,T::operator->,operator new,operator,(A, B),operator<<<A, B>,operator<=>,f[a,b]'
    holds '.functions == ["a", "std::map<int, int>::at(int, char)@libx.so", "operator<<",
        "T::operator->", "operator new", "operator,(A, B)", "operator<<<A, B>", "operator<=>", "f[a,b]"]'
}

@test "PAPI_EVENTS counts only with PMC_MARKERS=papi and no events setting" {
    export PAPI_EVENTS='"PAPI_TOT_INS, PAPI_TOT_CYC=instant"' FAKE_COUNTERS=4
    plan PMC_MARKERS=papi
    holds '.names == ["PAPI_TOT_INS", "PAPI_TOT_CYC"] and .metrics.ipc == "PAPI_TOT_INS / PAPI_TOT_CYC"'
    plan PMC_MARKERS=papi PMC_EVENTS=cs
    holds '.names == ["cs"]'
    plan
    holds '.names[0] == "task-clock"'
}

@test "a file as people save it gives the clean file's result" {
    from_file '[pmcinject]\nevents = cs, mine\nonly = a b, c#\n[sets]\nmine = faults, cpu-clock\n[metrics]\nm = cs / 2\n'
    holds '.names == ["cs", "faults", "cpu-clock"] and .only == ["a b", "c#"] and .metrics.m == "cs / 2"'
    cp report.json clean.json
    rest='[sets]\nmine = faults, cpu-clock\n[metrics]\nm = cs / 2'
    for text in \
        '\xef\xbb\xbf[pmcinject]\r\nevents = cs, mine\r\nonly = a b, c#\r\n'"${rest//\\n/\\r\\n}" \
        '[pmcinject]\revents = cs, mine\ronly = a b, c#\r'"${rest//\\n/\\r}" \
        '[ PMCInject ]\nEVENTS=cs,MINE\nPMC_Only: a b,c#\n[SETS]\nMine=faults cpu-clock\n[Metrics]\nm=cs / 2' \
        '[pmcinject]\nevents = "cs, mine"\nonly = "a b", '"'c#'"'\n[sets]\nmine = "faults", "cpu-clock"\n[metrics]\n"m" = "cs / 2"' \
        '# top\n[pmcinject] ; here\nevents = cs, mine # why\n\n; so\nonly = a b, c#\t; and\n'"$rest" \
        '  [pmcinject]\n  events = cs, mine\n\t\t\tonly = a b, c#\n  '"$rest" \
        '[pmcinject]\nevents =\n  cs  # one\n\n  # two\n  mine\nonly = a b,\nc#\n[sets]\nmine = faults, \\\n cpu-clock\n[metrics]\nm = cs \\\n  / 2' \
        '[pmcinject]\nevents\xc2\xa0=\xc2\xa0cs,\xc2\xa0mine\nonly = a b, c#\n'"$rest" \
        "events = cs,$(printf '%9000s' '')mine,\nonly = a b, c#\n$rest"; do
        from_file "$text"
        diff clean.json report.json || { echo "for $text" && false; }
    done
}

@test "an indented event with a colon or terms continues the list" {
    from_file 'events = cs\n  faults:u\n  software/config=5/\n  format: csv\n  output = a#b ; c\n'
    holds '.format == 3 and .output == "a#b" and .warnings == [] and .names[:2] == ["cs", "faults:u"]
        and (.dropped | keys) == ["software/config=5/"]'
}

@test "each mistake names file and line, and the rest still counts" {
    from_file '[pmcinject]\nevnets = x\nevents = faults\nevents = cs\nwhat is this\n[metric]\na = 1\n[metrics]\nb = cs * * 2\nc = 1\n[sets\n'
    holds '.names == ["cs"] and .metrics == {c: "1"}
        and warned("my.ini:2: \u0027evnets\u0027 is not a setting; did you mean \u0027events\u0027?")
        and warned("my.ini:4: \u0027events\u0027 replaces its value from line 3")
        and warned("my.ini:5: this line is ignored") and warned("my.ini:7: section [metric]")
        and warned("my.ini:9: the metric \u0027b\u0027 is left out: column 6")
        and warned("my.ini:11: a section heading ends with ]")'
}

@test "a file that cannot be used says why" {
    mkfifo pipe
    echo 'events = cs' | iconv -t UTF-16 >wide
    head -c 1100000 /dev/zero | tr '\0' '\n' >huge
    for case in 'missing:No such file' '.:folder' 'pipe:pipe' 'wide:UTF-16' 'huge:limit of 1 MB'; do
        plan PMC_CONFIG="${case%%:*}"
        holds ".names[0] == \"task-clock\" and warned(\"${case#*:}\")"
    done
}

@test "definitions past the limit get one warning" {
    { echo '[metrics]' && seq -f 'm%.0f = 1' 1500; } >my.ini
    plan PMC_CONFIG=my.ini PMC_EVENTS=cs
    holds '(.metrics | length) == 1000 and (.warnings | length) == 1 and warned("limit of 1000")'
}

@test "the example file works, also with its comments switched on" {
    sed 's/^# \([a-z]* = \)/\1/' "$ROOT/config/example.ini" >my.ini
    plan PMC_CONFIG=my.ini
    holds '.warnings == [] and .dropped == {} and .interval_ns == 2e9
        and .names[-1] == "major-faults" and (.metrics | has("waiting"))'
}

@test "a setuid program takes nothing from its caller" {
    need_root
    cp "$BUILD/unit/show_plan" privileged
    chmod u+s privileged
    findmnt -no OPTIONS -T . | grep -qv nosuid || skip "this file system is mounted nosuid"
    grep -q 'NoNewPrivs:.*0' /proc/self/status || skip "no_new_privs is set"
    put config/pmcinject/pmcinject.ini 'output = from-default-file'
    put my.ini 'output = from-named-file'
    for config in '' my.ini; do
        setpriv --reuid=65534 env PMC_CONFIG=$config PMC_FUNCTIONS=main PMC_MARKERS=papi \
            ./privileged >report.json
        holds '.output == "" and .functions == [null] and .markers == 0'
    done
}

@test "a child in another folder finds a file that was named by a relative path" {
    put my.ini 'events = faults'
    mkdir elsewhere
    preloaded PMC_CONFIG=my.ini PMC_OUTPUT="$PWD/all.jsonl" bash -c 'cd elsewhere && /bin/true; :'
    jq -s . all.jsonl >report.json
    holds 'length > 1 and all(.[]; (.counts | keys) == ["faults"])'
}

@test "the library reports a mistake in the file, and the program still runs" {
    put my.ini 'events = faults\nnonsense\n[metrics]\ntwice = 2 * faults'
    run -0 measure PMC_CONFIG=my.ini echo hello
    [[ $output == hello ]]
    holds 'warned("my.ini:2") and .metrics.twice == 2 * .counts.faults'
}
