/* The program's questions about the events, and its control of the measurement. */
#include "hooks/admit.h"
#include "hooks/exports.h"
#include "hooks/process.h"
#include "hooks/reporting.h"
#include "report/writer.h"

#include <string.h>

static const struct event_label *label_at(size_t index)
{
    const struct plan *plan = &process.plan;
    return index < plan->event_count ? &plan->events[index].label
                                     : &plan->derived[index - plan->event_count];
}

int pmcinject_event_count(void)
{
    return process_start() ? (int)(process.plan.event_count + process.plan.derived_count) : 0;
}

int pmcinject_event_index(const char *event)
{
    for (int i = 0, count = event ? pmcinject_event_count() : 0; i < count; i++)
        if (strcmp(label_at(i)->name, event) == 0)
            return i;
    return -1;
}

int pmcinject_event_info(int index, struct pmc_event *event)
{
    if (!event || index < 0 || index >= pmcinject_event_count())
        return 0;
    const struct event_label *label = label_at(index);
    *event = (struct pmc_event){label->name, label->unit, label->description,
                                source_names[label->source], scope_names[label->scope]};
    return 1;
}

int pmcinject_dropped(int index, const char **name, const char **reason)
{
    const struct dropped *dropped = index >= 0 && process_start() ? process.plan.dropped : NULL;
    while (dropped && index--)
        dropped = dropped->next;
    if (dropped && name)
        *name = dropped->name;
    if (dropped && reason)
        *reason = dropped->reason;
    return dropped != NULL;
}

int pmcinject_warm_up(void)
{
    /* A read sets up all that markers need, and arms the tripwire. */
    pmcinject_read(NULL, 0);
    return admit(false) != NULL;
}

void pmcinject_pause(void)
{
    struct thread *thread = admit(true);
    if (thread && !(thread_gate(thread) & GATE_PAUSED))
        thread_stop(thread, GATE_PAUSED);
}

void pmcinject_resume(void)
{
    struct thread *thread = admit(true);
    if (thread && thread_gate(thread) & GATE_PAUSED)
        thread_restart(thread, GATE_PAUSED);
}

int pmcinject_report(void)
{
    return process_start() && reporting_running();
}
