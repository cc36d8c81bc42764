/* What PAPI's and LIKWID's return values need to know about a name on the calling thread. */
#pragma once

#include "hooks/markers.h"
#include "threads/thread.h"

static inline const struct name *marker_find_name(const char *text)
{
    return text ? names_find(&this_thread->regions.names, text) : NULL;
}

static inline bool marker_is_open(const char *text)
{
    const struct name *name = marker_find_name(text);
    return name && (name->open || name->ignored);
}

/* Returns whether it had been begun. That is settled afterwards, at no cost to the region. */
static inline bool marker_end_checked(const char *text)
{
    const struct frame *top = this_thread->regions.top;
    marker_end(text);
    if (LIKELY((uintptr_t)this_thread->regions.top < (uintptr_t)top))
        return true;
    const struct name *name = marker_find_name(text);
    return text && !(name && name->was_unmatched);
}
