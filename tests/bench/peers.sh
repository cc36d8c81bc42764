#!/usr/bin/env bash
# PAPI's and LIKWID's markers under PMC_MARKERS, beside ours and beside PAPI itself.
# PAPI_PREFIX names another installation of PAPI, for a CPU on which the system's does not work.
# shellcheck source=tests/bench/common.bash
source "$(dirname "$0")/common.bash"
compile peers ${PAPI_PREFIX:+"-L$PAPI_PREFIX/lib" "-Wl,-rpath,$PAPI_PREFIX/lib"} -lpapi -llikwid

export PMC_MARKERS=papi,likwid
alternate "preloaded ./peers ours" "preloaded ./peers papi" "preloaded ./peers likwid"
row "PAPI_hl pair, taken over" "${MEDIANS[1]}" ns "our own pair" "${MEDIANS[0]}" ""
row "LIKWID pair, taken over" "${MEDIANS[2]}" ns "our own pair" "${MEDIANS[0]}" ""

export PAPI_EVENTS=perf::TASK-CLOCK,perf::PAGE-FAULTS,perf::CONTEXT-SWITCHES
if ! ./peers papi >/dev/null 2>&1; then
    echo "PAPI itself does not work here; set PAPI_PREFIX to a newer one to compare with it"
    exit
fi
alternate "preloaded ./peers ours" "preloaded ./peers papi" "rm -rf papi_hl_output*; ./peers papi"
row "our own pair" "${MEDIANS[0]}" ns "PAPI_hl itself" "${MEDIANS[2]}" ">= 60x"
row "PAPI_hl pair, taken over" "${MEDIANS[1]}" ns "PAPI_hl itself" "${MEDIANS[2]}" ">= 60x"
