# Runs the manual's examples as they stand.
# shellcheck shell=bash

# run_examples PAGE HEADING: in that section of docs/PAGE, save each block that starts with a comment
# naming its file, then run the sh blocks as if the project were installed.
run_examples() {
    awk -v heading="## $2" '
        /^```/ { file = $0 == "```sh" ? "examples.sh" : ""; in_block = !in_block; is_first = 1; next }
        !in_block && /^## / { in_section = $0 == heading }
        !in_block || !in_section { next }
        is_first && !file && $2 ~ /^[a-z]+\.[a-z0-9]+$/ { file = $2 }
        { is_first = 0 }
        file { print > file }' "$ROOT/docs/$1"
    PATH=$BUILD:$PATH LD_LIBRARY_PATH=$BIN CPATH=$ROOT/preload/include bash -e examples.sh
}
