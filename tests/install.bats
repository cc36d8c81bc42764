#!/usr/bin/env bats
# make install, uninstall and deb, the man pages and the completion. None of it changes this machine.
# shellcheck disable=SC2016 # inner shells expand the variables
load helpers

setup() {
    common_setup
    unset MAKEFLAGS
}

make_here() {
    flock "$BUILD" make -s -C "$ROOT" BUILD="$BUILD" "$@"
}

# privately SCRIPT: run it where changes to /etc, /usr and /var are seen by nobody else.
privately() {
    need_root
    mkdir layers
    local overlay='mount -t tmpfs none layers; for folder in etc usr var; do mkdir layers/$folder{,.work}
        mount -t overlay -o lowerdir=/$folder,upperdir=layers/$folder,workdir=layers/$folder.work none /$folder
    done'
    unshare --mount bash -ec "$overlay" || skip "no private mounts here"
    PATH=/usr/local/bin:$PATH unshare --mount bash -ec "$overlay; $1"
}

USE_IT='PMC_OUTPUT=bare.json timeout -s KILL 60 env LD_PRELOAD=libpmcinject.so true
    pmcinject run -f getpwuid -o run.json id'

it_was_used() {
    holds '.counts["task-clock"] > 0' bare.json
    holds 'region("getpwuid").calls > 0' run.json
}

# The page as plain text.
manual() {
    MANWIDTH=200 LC_ALL=C.UTF-8 man --warnings -l "$ROOT/docs/man/$1" 2>warnings
    [[ ! -s warnings ]]
}

# names_all TEXT: each word on standard input, of which there are several, is a word of the text.
names_all() {
    local word count=0
    while read -r word; do
        grep -qwe "$word" <<<"$1" || { echo "not named: $word" && return 1; }
        count=$((count + 1))
    done
    ((count > 0))
}

@test "install honours DESTDIR and PREFIX, what it installs works, and uninstall removes it" {
    where=(DESTDIR="$PWD/the stage" PREFIX=/opt/pmc)
    make_here install "${where[@]}"
    prefix="$PWD/the stage/opt/pmc"
    ls "$prefix"/share/{man/man1/pmcinject.1,doc/libpmcinject/{README.md,CHANGELOG.md,docs/run.md}}
    export PKG_CONFIG_PATH=$prefix/lib/pkgconfig
    [[ $(pkg-config --cflags --libs pmcinject | xargs) == -I/opt/pmc/include ]]
    [[ $(pkg-config --variable=preload pmcinject) == /opt/pmc/lib/libpmcinject.so ]]
    [[ "pmcinject $(pkg-config --modversion pmcinject)" == $("$prefix/bin/pmcinject" --version) ]]
    printf '#include <pmcinject.h>\nint main(void) { PMC_SCOPE("main"); }' |
        "${CC:-cc}" -I"$prefix/include" -xc - -o app
    "$prefix/bin/pmcinject" run -o report.json ./app
    holds 'region("main").calls == 1'
    make_here uninstall "${where[@]}"
    [[ -z $(find "the stage" -type f) ]]
}

@test "a clone builds with clang and the user's flags, and works installed with the checkout gone" {
    mkdir origin
    cp -r "$ROOT"/{Makefile,*.md,cli,config,docs,preload,scripts} origin
    git -C origin init -q
    git -C origin add .
    git -C origin -c user.name=test -c user.email=test@invalid commit -qm test
    git clone -q "file://$PWD/origin" clone
    run -0 make -s -C clone -j"$(nproc)" CC=clang CFLAGS="-O2 -frecord-command-line" LDFLAGS=-Wl,-rpath,/marked
    [[ -z $output ]]
    for file in clone/build/{libpmcinject.so,pmcinject}; do
        [[ $(readelf -p .GCC.command.line "$file") == *clang*-O2* ]]
        contains "$(readelf -d "$file")" /marked
    done
    privately "make -s -C clone install; rm -rf clone origin; $USE_IT"
    it_was_used
}

@test "the package is clean under lintian, depends on what is loaded on demand, and works" {
    command -v dpkg >/dev/null || skip "needs Debian's tools"
    make_here deb >/dev/null
    package=$(echo "$BUILD/libpmcinject_$("$BUILD/pmcinject" --version | cut -d' ' -f2)"_*.deb)
    lintian --fail-on error,warning "$package"
    names_all "$(dpkg-deb -f "$package" Depends)" <<<$'libpfm4\nlibelf1\nlibjansson4'
    names_all "$(dpkg-deb -c "$package")" <<<$'README.md$\nCHANGELOG.md$\ndocs/run.md$'
    privately "dpkg -i '$package'; $USE_IT; dpkg -r libpmcinject; ! ldconfig -p | grep pmcinject"
    it_was_used
}

@test "the man pages name every setting, call, command and option" {
    page=$(manual libpmcinject.7)
    grep -oP '\{"\K[a-z]+(?=", parse_)' "$ROOT/preload/settings/options.c" | sed 's/.*/PMC_\U&/' |
        names_all "$page"
    grep -rhoP 'getenv\("\KPMC_\w+' "$ROOT/preload" | names_all "$page"
    page=$(manual pmcinject.3)
    nm -D --defined-only "$LIB" | sed -n 's/.* pmcinject_/pmc_/p' | names_all "$page"
    grep -oP '^#define \KPMC_\w*[A-Z]\b' "$ROOT/preload/include/pmcinject.h" | names_all "$page"
    page=$(manual pmcinject.1)
    for command in $("$BUILD/pmcinject" --help | sed -n '/^Commands/,/^$/s/^  \([a-z]*\).*/\1/p'); do
        section="-h --help $(awk -v name="$command" '/^   [a-z]/ { wanted = $1 == name } wanted' <<<"$page")"
        { echo "$command" && "$BUILD/pmcinject" "$command" --help | grep -oP '^ +\K-\w\b|(^ +|, )\K--[a-z-]+'; } |
            names_all "$section"
    done
    [[ $command ]]
}

# completions WORD...: what bash offers for the last word after `pmcinject`.
completions() {
    PATH=$BUILD:$PATH bash -c 'source /usr/share/bash-completion/bash_completion; source "$0"
        COMP_WORDS=(pmcinject "$@") COMP_CWORD=$# COMP_LINE="pmcinject $*" COMP_POINT=${#COMP_LINE}
        _pmcinject pmcinject 2>/dev/null; echo "${COMPREPLY[*]}"' "$ROOT/scripts/packaging/completion.bash" "$@"
}

@test "bash completes commands, options, events, files and the program to run" {
    touch before.json
    [[ $(completions d) == "diff doctor" ]]
    [[ $(completions run --ex) == --exact ]]
    [[ $(completions run -e task-clock,page-f) == task-clock,page-faults ]]
    [[ $(completions report --format h) == html ]]
    [[ $(completions diff bef) == before.json ]]
    contains "$(completions run -r 3 sha256s)" sha256sum
    [[ $(completions run -- ls -e page-f) != *page-faults* ]]
}
