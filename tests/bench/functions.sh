#!/usr/bin/env bash
# What a hooked call adds, beside uftrace reading one counter.
# shellcheck source=tests/bench/common.bash
source "$(dirname "$0")/common.bash"

compile functions
alternate './functions 2000000' \
    'PMC_FUNCTIONS=work preloaded ./functions 2000000' \
    'uftrace record -d trace --no-libcall -P work -T work@read=page-fault ./functions 100000'
ours=$(calculate "${MEDIANS[1]} - ${MEDIANS[0]}")
limit "added to a hooked call" "$ours" ns 70
row "added to a hooked call" "$ours" ns "uftrace, one counter" "$(calculate "${MEDIANS[2]} - ${MEDIANS[0]}")" ">= 15x"
