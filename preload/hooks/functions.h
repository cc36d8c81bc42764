/* Connects hooked functions and OpenMP constructs to the markers. */
#pragma once

/* Call it once, at start-up. Does nothing unless the settings ask for either. */
void function_hooks_start(void);
