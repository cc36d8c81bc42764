# What the tests of the report formats and of the command share. Load it after helpers.
# shellcheck shell=bash

setup_file() {
    unit sample_report json >/dev/null
}

setup() {
    common_setup
    program report/workers
}

pmcinject() {
    "$BUILD/pmcinject" "$@"
}

# sample FORMAT [KEY=VALUE...]: a report with known figures; see tests/unit/sample_report.c.
sample() {
    "$BUILD/unit/sample_report" "$@"
}

# workers FILE ARGUMENT...: a real report; see tests/programs/report/workers.c.
workers() {
    preloaded PMC_EVENTS="$SOFTWARE_EVENTS" PMC_OUTPUT="$1" "$BIN/report/workers" "${@:2}"
}

# merge REPORT...: into report.json.
merge() {
    pmcinject report -o report.json "$@"
}

# matches TEXT PATTERN: fail, showing both, unless a line of TEXT matches the extended pattern.
matches() {
    grep -qE -- "$2" <<<"$1" && return
    printf 'no line matches: %s\nin: %s\n' "$2" "$1"
    return 1
}

# lacks TEXT PART: fail, showing both, if PART is in TEXT.
lacks() {
    [[ $1 != *"$2"* ]] && return
    printf 'unwanted: %s\nin: %s\n' "$2" "$1"
    return 1
}

# refused PART ARGUMENT...: the command exits with 2 and says PART, and writes nothing else.
refused() {
    local status=0 message
    message=$(pmcinject "${@:2}" 2>&1 >refused.out) || status=$?
    contains "$message" "$1" && ((status == 2)) && [[ ! -s refused.out ]]
}

# on_terminal ARGUMENT...: the command with a terminal as its output.
on_terminal() {
    python3 -c 'import pty, sys; pty.spawn(sys.argv[1:])' \
        env -u NO_COLOR TERM=xterm "$BUILD/pmcinject" "$@" </dev/null
}
