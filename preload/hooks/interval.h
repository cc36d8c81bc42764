/* PMC_INTERVAL: the one thread of our own. */
#pragma once

/* Starts the thread, if the setting asks for it. Also in a forked child. */
void interval_start(void);
