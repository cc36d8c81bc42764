/* Every name that an event list may hold on this machine, whether or not it can be counted. */
#pragma once

#include "events/machine.h"

enum name_kind {
    NAME_SOFTWARE,
    NAME_HARDWARE, /* generic, cache and portable events */
    NAME_SET,
    NAME_METRIC,
    NAME_PRESET, /* PAPI's */
    NAME_PMU,    /* from sysfs */
    NAME_VENDOR, /* built in, or from libpfm4 */
    NAME_TRACEPOINT,
    NAME_KIND_COUNT,
};

/* The texts last only for the call. A name may come more than once. */
typedef void name_visitor(void *context, enum name_kind kind, const char *name,
                          struct span description);

void names_visit(struct machine *machine, const struct settings *settings, name_visitor *visit,
                 void *context);

/* Why `name` is unknown, with a near spelling or another remedy. */
const char *names_explain_unknown(struct machine *machine, const struct settings *settings,
                                  const char *name);
