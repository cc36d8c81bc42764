/*
 * A simulated x86 PMU with its kernel driver, for one thread. It is a shared library that answers
 * syscall() for hardware events, and rdpmc from the fault that the instruction raises. Software
 * events stay real. The environment describes the machine:
 *
 *   SIM_COUNTERS   counters on each type of core                                  [4]
 *   SIM_WIDTH      bits in a counter                                              [48]
 *   SIM_WATCHDOG   1: the watchdog holds a counter, which opening does not show   [0]
 *   SIM_RDPMC      0: user-space reads are switched off                           [1]
 *   SIM_SYSFS      a folder that stands for /sys/bus/event_source/devices
 *   SIM_HYBRID     1: there are two core PMUs, of types 4 and 10                  [0]
 *   SIM_TRAP_NS, SIM_READ_NS   time that each rdpmc, and each read(), takes       [0]
 *   SIM_READ_WORK  work that each of them does                                    [0]
 *
 * Events count only work, each at a rate of its own: generic event n at n + 1 (cycles 1,
 * instructions 2), and a raw one at the sum of its event and umask bytes.
 */
#pragma once

#include <stdint.h>

/* Does this much work in no time. An overflow's interrupt comes late, at the next call. */
void pmu_work(uint64_t amount);

/* Works one unit a nanosecond of CPU time, while the groups take turns each millisecond. */
void pmu_spin(uint64_t ns);

/* Uses CPU time and does no work. */
void pmu_idle(uint64_t ns);

void pmu_rotate(void);
void pmu_migrate(unsigned core_type);

/* Switches the thread out and in, onto other counters, just before the nth rdpmc from now. */
void pmu_interrupt(unsigned nth);

struct pmu_tally {
    uint64_t traps, reads, work;
};

/* What has happened since the last call. */
struct pmu_tally pmu_tally(void);
