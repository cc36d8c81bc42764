# What every test file shares. Use: `load helpers`, then call `common_setup` from `setup`.
# shellcheck shell=bash disable=SC2034 # the variables are for the test files
bats_require_minimum_version 1.5.0

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
BUILD=${BUILD:-$ROOT/build}
# Programs and a copy of the library live where an unprivileged user can reach them.
BIN=$BATS_RUN_TMPDIR/bin
LIB=$BIN/libpmcinject.so
SOFTWARE_EVENTS=task-clock,page-faults,context-switches

# Start in an empty folder that anyone may write to, with none of the user's settings.
common_setup() {
    unset "${!PMC_@}"
    export XDG_CONFIG_HOME=$BATS_TEST_TMPDIR/config
    mkdir -p "$BIN"
    [[ -f $LIB ]] || { cp "$BUILD/libpmcinject.so" "$LIB.$$" && mv -n "$LIB.$$" "$LIB"; }
    chmod a+rx "$BATS_RUN_TMPDIR" "$BIN" "$(dirname "$BATS_TEST_TMPDIR")"
    chmod a+rwx "$BATS_TEST_TMPDIR"
    cd "$BATS_TEST_TMPDIR" || return
}

# program NAME [FLAG...]: compile tests/programs/NAME.c or .cpp, once a run, into $BIN/NAME.
program() {
    local name=$1 compiler=${CC:-cc} source=$ROOT/tests/programs/$1.c
    shift
    [[ ! -f $BIN/$name ]] || return 0
    [[ -f $source ]] || compiler=${CXX:-c++} source=${source}pp
    mkdir -p "$(dirname "$BIN/$name")"
    "$compiler" -O2 -g -D_GNU_SOURCE -pthread -I"$ROOT/preload/include" "$source" "$@" \
        -o "$BIN/$name.$$"
    mv "$BIN/$name.$$" "$BIN/$name"
}

# unit NAME [ARGUMENT...]: build and run tests/unit/NAME.c.
unit() {
    flock "$BUILD" make -s -C "$ROOT" BUILD="$BUILD" "$BUILD/unit/$1"
    "$BUILD/unit/$1" "${@:2}"
}

# preloaded [NAME=VALUE...] COMMAND...: run it with the library.
preloaded() {
    "${AS_USER[@]}" env LD_PRELOAD="$LIB" "$@"
}

# measure [NAME=VALUE...] COMMAND...: run it with the library, reporting to report.json.
measure() {
    preloaded PMC_OUTPUT=report.json "$@"
}

# Make `preloaded` and `measure` run without privileges for the rest of this test.
become_unprivileged() {
    ((EUID != 0)) || AS_USER=(setpriv --reuid=65534 --regid=65534 --clear-groups --inh-caps=-all)
}

need_root() {
    ((EUID == 0)) || skip "needs root"
}

# holds JQ_CONDITION [FILE]: fail, showing the report, unless the condition is true of it.
# In the condition, region("outer/inner") is that region and event("name") that event.
holds() {
    local file=${2:-report.json}
    jq -e 'def region($path): first(.regions[] | select(.path | join("/") == $path));
        def event($name): first(.events[] | select(.name == $name));
        def warned($text): any(.warnings[]; contains($text));
        '"$1" "$file" >/dev/null && return
    echo "not true of $file: $1"
    jq -c 'del(.. | .histogram?)' "$file" | head -c 6000
    return 1
}

# contains TEXT PART: fail, showing both, unless PART is in TEXT.
contains() {
    [[ $1 == *"$2"* ]] && return
    printf 'missing: %s\nin: %s\n' "$2" "$1"
    return 1
}
