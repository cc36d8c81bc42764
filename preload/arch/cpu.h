/*
 * The few instructions that C cannot express. Each architecture defines:
 *
 *   cpu_ticks()             the timestamp counter, not ordered against the code around it
 *   cpu_ticks_are_steady()  whether it runs at one rate, always
 *   cpu_counter(index)      a hardware counter, by the index in its perf mmap page; 0 for 0
 *   cpu_counter_is_plain()  whether that index holds a count and nothing else
 *   cpu_fence()             lets no instruction start before the earlier ones have finished
 *   cpu_order_stores()      makes earlier stores visible before later ones
 *   cpu_order_loads()       finishes earlier loads before later ones
 *   cpu_load_word(address)  eight bytes that may reach past the end of a string, within its page
 *   cpu_copy(pointer)       the same pointer, in what the compiler takes for another value
 *   CPU_USER_READ_CONFIG1   the attribute bits that ask for user-space reads
 */
#pragma once

#include "base/macros.h"

#include <stdbool.h>
#include <stdint.h>

#if defined(__x86_64__)
#include "arch/x86_64/cpu.h"
#elif defined(__aarch64__)
#include "arch/aarch64/cpu.h"
#else
#error "libpmcinject supports x86-64 and arm64"
#endif
