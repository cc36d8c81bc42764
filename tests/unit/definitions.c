/* The definitions of config/, for each CPU. Run it with LIBPFM_ENCODE_INACTIVE=1. */
#include "base/macros.h"
#include "base/warnings.h"
#include "check.h"
#include "events/chosen_metrics.h"
#include "events/generic.h"

#include <dlfcn.h>
#include <math.h>
#include <perfmon/pfmlib.h>
#include <string.h>

struct cpu {
    const char *identity;
    const char *pfm_pmu; /* its own, or that of the nearest relative that libpfm4 4.13 knows */
    const char *unknown; /* the events that this cannot confirm, as name=code from perf's tables */
    const char *counts;  /* of a run that retires 40%, and loses 10, 20 and 30% as in check_cpu */
};

#define INTEL_SLOTS "topdown.slots_p=1000 uops_retired.slots=400 "
#define SKYLAKE                                                                      \
    "uops_retired.retire_slots=400 uops_issued.any=460 int_misc.recovery_cycles=10 " \
    "idq_uops_not_delivered.core=200 "
#define GOLDEN_COVE                                                         \
    INTEL_SLOTS "idq_uops_not_delivered.core=220 int_misc.uop_dropping=20 " \
                "topdown.backend_bound_slots=300 "
#define ATOM(cycles)                                                               \
    "cycles=" cycles " topdown_retiring.all=1200 topdown_bad_speculation.all=300 " \
    "topdown_fe_bound.all=600 topdown_be_bound.all=900 "
#define ZEN(cycles)                                             \
    "cycles=" cycles " ex_ret_ops=960 de_src_op_disp.all=1200 " \
    "de_no_dispatch_per_slot.no_ops_from_frontend=480 de_no_dispatch_per_slot.backend_stalls=720 "
#define NEOVERSE "op_spec=460 op_retired=400 "
#define BACKEND_SLOTS "topdown.backend_bound_slots=2a4 "
#define ATOM_CODES                                                                    \
    "topdown_fe_bound.all=71 topdown_bad_speculation.all=73 topdown_be_bound.all=74 " \
    "br_inst_retired.cond=7ec4 dtlb_load_misses.walk_completed=e08 "                  \
    "dtlb_store_misses.walk_completed=e49 itlb_misses.walk_completed=e85 "

static const struct cpu cpus[] = {
    {"GenuineIntel-6-9e", "skl", "", SKYLAKE "cycles=250"},
    {"GenuineIntel-6-55+smt", "skx", "",
     SKYLAKE "cycles=400 cpu_clk_unhalted.one_thread_active=10 cpu_clk_unhalted.ref_xclk=40"},
    {"GenuineIntel-6-6a+smt", "icx", BACKEND_SLOTS,
     INTEL_SLOTS "idq_uops_not_delivered.core=220 int_misc.uop_dropping=20 "
                 "topdown.backend_bound_slots=250 int_misc.clears_count=10"},
    {"GenuineIntel-6-8f", "spr", BACKEND_SLOTS, GOLDEN_COVE},
    {"GenuineIntel-6-97+smt", "spr", BACKEND_SLOTS, GOLDEN_COVE},
    {"GenuineIntel-6-bd", "spr", BACKEND_SLOTS,
     INTEL_SLOTS "idq_uops_not_delivered.core=200 topdown.backend_bound_slots=300"},
    {"GenuineIntel-6-97/cpu_atom+smt", "tmt", ATOM_CODES, NULL},
    {"GenuineIntel-6-be", "tmt", ATOM_CODES "topdown_retiring.all=c2", ATOM("600")},
    {"GenuineIntel-6-af", "tmt", ATOM_CODES "topdown_retiring.all=72", ATOM("500")},
    {"AuthenticAMD-17-31", "amd64_fam17h_zen2", "", NULL},
    {"AuthenticAMD-19-1", "amd64_fam19h_zen3", "", NULL},
    {"AuthenticAMD-19-11", "amd64_fam19h_zen4", "", ZEN("400")},
    {"AuthenticAMD-1a-2", "amd64_fam19h_zen4",
     "l2_request_g1.all_dc=e060 fp_ret_sse_avx_ops.all=f03 "
     "fp_ret_sse_avx_ops.scalar_single_flops=4003 fp_ret_sse_avx_ops.packed_single_flops=6003 "
     "fp_ret_sse_avx_ops.scalar_double_flops=8003 fp_ret_sse_avx_ops.packed_double_flops=a003",
     ZEN("300")},
    {"arm-41-d0c-r3p1", "arm_n1", "", NULL},
    {"arm-41-d40-r1p1", "arm_n2", "",
     NEOVERSE "cycles=125 stall_slot=540 stall_slot_frontend=240 stall_slot_backend=300 "
              "br_mis_pred=1.25"},
    {"arm-41-d49-r0p3", "arm_n2", "",
     NEOVERSE "cycles=200 stall_slot=540 stall_slot_frontend=210 stall_slot_backend=330 "
              "br_mis_pred=2"},
    {"arm-41-d49-r0p0", "arm_n2", "",
     NEOVERSE "cycles=200 stall_slot=740 stall_slot_frontend=410 stall_slot_backend=330 "
              "br_mis_pred=2"},
    {"arm-41-d4f-r0p1", "arm_n2", "",
     NEOVERSE "cycles=125 stall_slot=540 stall_slot_frontend=210 stall_slot_backend=330 "
              "br_mis_pred=1.25"},
    {"arm-41-d8e-r0p0", "arm_n2", "stall_frontend_flush=8162",
     NEOVERSE "cycles=200 stall_slot=540 stall_slot_frontend=240 stall_slot_backend=300 "
              "stall_frontend_flush=8"},
    {"arm-41-d84-r0p0", "arm_n2", "stall_frontend_flush=8162",
     NEOVERSE "cycles=100 stall_slot=540 stall_slot_frontend=240 stall_slot_backend=300 "
              "stall_frontend_flush=4"},
};

#define L2_STATUS "CORE_TO_L2_CACHEABLE_REQUEST_ACCESS_STATUS:"
#define ZEN2_FILLS \
    "DATA_CACHE_REFILLS_FROM_SYSTEM:LS_MABRESP_LCL_DRAM:LS_MABRESP_RMT_CACHE:LS_MABRESP_RMT_DRAM"
#define ZEN3_FILLS \
    "DEMAND_DATA_CACHE_FILLS_FROM_SYSTEM:EXT_CACHE_LCL:MEM_IO_LCL:EXT_CACHE_RMT:MEM_IO_RMT"
#define ZEN4_FILLS                                                                             \
    "DEMAND_DATA_CACHE_FILLS_FROM_SYSTEM:NEAR_CACHE_NEAR_FAR:DRAM_IO_NEAR:FAR_CACHE_NEAR_FAR:" \
    "DRAM_IO_FAR:ALT_MEM_NEAR_FAR"

/* Where libpfm4 spells a name otherwise. The first spelling that it accepts is used. */
static const char *const spellings[][2] = {
    {"longest_lat_cache.reference", "LONGEST_LAT_CACHE:REFERENCES"},
    {"cpu_clk_unhalted.ref_xclk", "CPU_CLK_THREAD_UNHALTED:REF_XCLK"},
    {"cpu_clk_unhalted.one_thread_active", "CPU_CLK_THREAD_UNHALTED:ONE_THREAD_ACTIVE"},
    {"fp_arith_inst_retired.scalar", "FP_ARITH_INST_RETIRED:SCALAR_DOUBLE:SCALAR_SINGLE"},
    {"fp_arith_inst_retired.4_flops",
     "FP_ARITH_INST_RETIRED:128B_PACKED_SINGLE:256B_PACKED_DOUBLE"},
    {"fp_arith_inst_retired.8_flops",
     "FP_ARITH_INST_RETIRED:256B_PACKED_SINGLE:512B_PACKED_DOUBLE"},
    {"ls_dispatch.all", "LS_DISPATCH:LD_DISPATCH:STORE_DISPATCH:LD_ST_DISPATCH"},
    {"ex_ret_cond", "RETIRED_CONDITIONAL_BRANCH_INSTRUCTIONS"},
    {"ex_ret_brn_tkn", "RETIRED_TAKEN_BRANCH_INSTRUCTIONS"},
    {"ex_ret_ops", "RETIRED_OPS"},
    {"l2d_cache", "L2D_CACHE_ACCESS"},
    {"l2_request_g1.all_dc", "REQUESTS_TO_L2_GROUP1:RD_BLK_L:RD_BLK_X:LS_RD_BLK_C_S:CHANGE_TO_X"},
    {"l2_request_g1.cacheable_ic_read", "REQUESTS_TO_L2_GROUP1:CACHEABLE_IC_READ"},
    {"l2_cache_req_stat.all", L2_STATUS "LS_RD_BLK_C_S:LS_RD_BLK_L_HIT_X:LS_RD_BLK_L_HIT_S:"
                                        "LS_RD_BLK_X:LS_RD_BLK_C:IC_FILL_HIT_X:IC_FILL_HIT_S:"
                                        "IC_FILL_MISS"},
    {"l2_cache_req_stat.ic_dc_miss_in_l2", L2_STATUS "LS_RD_BLK_C:IC_FILL_MISS"},
    {"l2_cache_req_stat.ic_fill_miss", L2_STATUS "IC_FILL_MISS"},
    {"ls_l1_d_tlb_miss.all_l2_miss", "L1_DTLB_MISS:TLB_RELOAD_1G_L2_MISS:TLB_RELOAD_2M_L2_MISS:"
                                     "TLB_RELOAD_COALESCED_PAGE_MISS:TLB_RELOAD_4K_L2_MISS"},
    {"bp_l1_tlb_miss_l2_tlb_miss.all", "L1_ITLB_MISS_L2_ITLB_MISS:IF1G:IF2M:IF4K:COALESCED4K"},
    {"bp_l1_tlb_miss_l2_tlb_miss.all", "L1_ITLB_MISS_L2_ITLB_MISS:IF1G:IF2M:IF4K"},
    {"fp_ret_sse_avx_ops.all", "RETIRED_SSE_AVX_FLOPS:ANY"},
    {"l3-misses", ZEN2_FILLS},
    {"l3-misses", ZEN3_FILLS},
    {"l3-misses", ZEN4_FILLS},
    {"l3-accesses", ZEN2_FILLS ":LS_MABRESP_LCL_CACHE"},
    {"l3-accesses", ZEN3_FILLS ":INT_CACHE"},
    {"l3-accesses", ZEN4_FILLS ":LOCAL_CCX"},
    {"de_no_dispatch_per_slot.no_ops_from_frontend", "DISPATCH_STALLS_1:FE_NO_OPS"},
    {"de_no_dispatch_per_slot.backend_stalls", "DISPATCH_STALLS_1:BE_STALLS"},
    {"de_no_dispatch_per_slot.smt_contention", "DISPATCH_STALLS_1:SMT_CONTENTION"},
    {"de_src_op_disp.all", "OPS_SOURCE_DISPATCHED_FROM_DECODER:DECODER:OPCACHE:LOOP_BUFFER"},
};

static struct arena arena;
static int failures, codes_checked;
static typeof(pfm_get_os_event_encoding) *encode;

static void fail(const struct cpu *cpu, const char *name, const char *what)
{
    fprintf(stderr, "%s: %s %s\n", cpu->identity, name, what);
    failures++;
}

/* libpfm4 has only the tables of the architecture that it was built for. */
static bool is_native(const struct cpu *cpu)
{
#ifdef __aarch64__
    return cpu->identity[0] == 'a';
#else
    return cpu->identity[0] != 'a';
#endif
}

/* The event and its masks without the bits that the kernel sets; 0 if it is unknown. */
static uint64_t pfm_code(const struct cpu *cpu, const char *name)
{
    char full[512];
    uint64_t codes[4] = {0};
    pfm_pmu_encode_arg_t encoding = {.codes = codes, .count = 4, .size = sizeof encoding};
    snprintf(full, sizeof full, "%s::%s", cpu->pfm_pmu, name);
    if (encode(full, PFM_PLM3, PFM_OS_NONE, &encoding) != PFM_SUCCESS)
        return 0;
    return codes[0] & (cpu->identity[0] == 'a' ? 0xffff : 0xfff84ffff);
}

static uint64_t expected_code(const struct cpu *cpu, const char *name)
{
    char key[128];
    snprintf(key, sizeof key, "%s=", name);
    const char *listed = strstr(cpu->unknown, key);
    uint64_t code = listed ? strtoull(listed + strlen(key), NULL, 16) : pfm_code(cpu, name);
    for (size_t i = 0; !code && i < LENGTH_OF(spellings); i++)
        if (strcmp(spellings[i][0], name) == 0)
            code = pfm_code(cpu, spellings[i][1]);
    return code;
}

static void check_codes(const struct cpu *cpu, struct machine *machine)
{
    for (const struct ini_entry *entry = builtin_entries(machine); entry; entry = entry->next) {
        struct meaning meaning;
        uint64_t code;
        if (!builtin_is_kind(entry, BUILTIN_EVENTS) ||
            !builtin_find(machine, 0, BUILTIN_EVENTS, entry->name, &meaning) ||
            !span_to_u64((struct span){meaning.text.start + 1, meaning.text.length - 1}, 16, &code))
            continue;
        codes_checked++;
        if (code != expected_code(cpu, entry->name))
            fail(cpu, entry->name, "has another code in libpfm4");
    }
}

/* A misspelt name would pass for an event that the CPU lacks. Arm's end in sysfs's names. */
static bool is_defined_somewhere(const struct cpu *cpu, struct machine *machine, const char *name)
{
    for (const struct ini_entry *entry = builtin_entries(machine); entry; entry = entry->next)
        if (same_name(entry->name, name))
            return true;
    return generic_find(name) ||
           (cpu->identity[0] == 'a' && (!is_native(cpu) || expected_code(cpu, name)));
}

static void check_names(const struct cpu *cpu, struct machine *machine)
{
    for (const struct ini_entry *entry = builtin_entries(machine); entry; entry = entry->next) {
        struct meaning meaning;
        const char *dot = strchr(entry->section, '.');
        if (!dot || !builtin_find(machine, 0, dot + 1, entry->name, &meaning))
            continue;
        uint64_t code;
        for (struct span name; metric_take_event(&meaning.text, &name);)
            if (!span_to_u64((struct span){name.start + 1, name.length - 1}, 16, &code) &&
                !is_defined_somewhere(cpu, machine, span_copy(name, &arena)))
                fail(cpu, entry->name, "uses an unknown name");
    }
}

static double evaluate(struct machine *machine, const char *name, const char *counts)
{
    const char *names[16], *mistake;
    double values[16];
    size_t count = 0;
    for (struct span rest = span_of(counts); rest.length; count++) {
        names[count] = span_copy(span_take(&rest, "="), &arena);
        values[count] = strtod(span_take(&rest, " ").start, NULL);
    }
    struct chosen_metrics metrics = {.machine = machine, .settings = &(struct settings){0}};
    struct meaning meaning;
    if (!chosen_metrics_define(&metrics, name, &meaning))
        return NAN;
    struct metric metric = chosen_metrics_prepare(&metrics, name, meaning, "", &mistake);
    CHECK(!mistake && !metric_compile(&metric, &arena, names, count));
    return metric_evaluate(&metric, &(struct metric_inputs){.events = values, .wall_ns = 1});
}

static void check_metric(const struct cpu *cpu, struct machine *machine, const char *name,
                         const char *counts, double expected)
{
    if (!(fabs(evaluate(machine, name, counts) - expected) < 1e-9))
        fail(cpu, name, "has the wrong value");
}

#define FP "fp_arith_inst_retired."

/* Each width has a digit of its own. */
static void check_intel_flops(const struct cpu *cpu, struct machine *machine)
{
    struct meaning meaning;
    if (!builtin_find(machine, 0, BUILTIN_EVENTS, FP "scalar", &meaning))
        return;
    double wide = builtin_find(machine, 0, BUILTIN_EVENTS, FP "512b_packed_double", &meaning);
    check_metric(cpu, machine, "dp-gflops",
                 FP "scalar_double=1 " FP "128b_packed_double=10 " FP "256b_packed_double=100 " FP
                    "512b_packed_double=1000",
                 421 + 8000 * wide);
    check_metric(cpu, machine, "sp-gflops",
                 FP "scalar_single=1 " FP "128b_packed_single=10 " FP "256b_packed_single=100 " FP
                    "512b_packed_single=1000",
                 841 + 16000 * wide);
    check_metric(cpu, machine, "gflops",
                 FP "scalar=1 " FP "128b_packed_double=10 " FP "4_flops=100 " FP "8_flops=1000 " FP
                    "256b_packed_single=1000 " FP "512b_packed_single=10000",
                 8421 + 160000 * wide);
}

static void check_cpu(const struct cpu *cpu)
{
    static const char *const shares[] = {"bad-speculation", "frontend-bound", "backend-bound",
                                         "retiring"};
    struct machine machine = {
        .arena = &arena, .cores = {{.identity = cpu->identity}}, .core_count = 1};
    if (is_native(cpu))
        check_codes(cpu, &machine);
    check_names(cpu, &machine);
    check_intel_flops(cpu, &machine);
    for (size_t i = 0; cpu->counts && i < LENGTH_OF(shares); i++)
        check_metric(cpu, &machine, shares[i], cpu->counts, 10.0 * (double)(i + 1));
}

int main(void)
{
    void *library = dlopen("libpfm.so.4", RTLD_NOW);
    CHECK(library);
    typeof(pfm_initialize) *initialize = dlsym(library, "pfm_initialize");
    encode = dlsym(library, "pfm_get_os_event_encoding");
    CHECK(initialize() == PFM_SUCCESS);
    for (size_t i = 0; i < LENGTH_OF(cpus); i++)
        check_cpu(&cpus[i]);
    const char *warnings[WARNINGS_LIMIT];
    CHECK_EQUAL(warnings_list(warnings), 0);
    CHECK(codes_checked > 20);
    return failures > 0;
}
