/* The events that the program asks for with PMC_DEFAULT_EVENTS. */
#pragma once

/* From the ELF note of the first loaded object that has one, or NULL. */
const char *default_events_find(void);
