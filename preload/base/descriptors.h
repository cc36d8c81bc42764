/*
 * The descriptors that we hold in the host's table. They stay out of the low numbers, within our
 * share of the host's allowance, and close on exec. All of it is safe from any thread.
 */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

/* A zeroed struct is closed. It must not move while open: the table points back at it. */
struct descriptor {
    atomic_int fd; /* 0 when closed or lost; changes if the host asks for this number */
};

/* Takes over the fresh descriptor `fd`. If we have no room, closes it and returns false. */
bool descriptor_adopt(struct descriptor *descriptor, int fd);

/* Keeps a copy of the host's `fd`, for one descriptor of the process at most. False if it cannot.
 */
bool descriptor_copy(struct descriptor *descriptor, int fd);

/*
 * The number to use for the next system call, or -1 if the host has closed it behind libc's back.
 * Costs one cheap system call.
 */
int descriptor_checked(struct descriptor *descriptor);

/* Closes it, if it is open and still ours. */
void descriptor_close(struct descriptor *descriptor);

/* The lowest number from `first` to `last` that is ours, or -1. Nothing is ours in a vfork child.
 */
int descriptors_find(unsigned first, unsigned last);

/* Moves ours to another number if it has `fd`. With no room, it is lost. */
void descriptors_vacate(int fd);

/* Gives one up, to make room in a full table when the process ends. False if we hold none. */
bool descriptors_sacrifice_one(void);

/* Closes all that a forked child has inherited, without touching their structs. */
void descriptors_restart_in_child(void);
