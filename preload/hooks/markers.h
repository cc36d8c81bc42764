/* Markers for the other hooks. Like the public ones they keep errno and are safe anywhere. */
#pragma once

void marker_begin(const char *name);
void marker_end(const char *name);

/*
 * The same for a hooked function. They are calibrated apart, since the thunk runs around them, and
 * are silently ignored when it was the library that called the function.
 */
void marker_function_begin(const char *name);
void marker_function_end(const char *name);

/* Turns that calibration on. `probe` calls an empty function through the thunk, once. */
void marker_set_function_probe(void (*probe)(void));
