/* What the libFuzzer targets share. support.c replaces the arena, so that ASan sees each piece. */
#pragma once

#include "events/plan.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* An empty arena. If the input's last byte is 0x80 + n, its memory runs out after 2n pieces. */
struct arena fuzz_arena(const uint8_t *data, size_t size);

/* Builds the plan and aborts unless it is consistent. */
void fuzz_plan(struct arena *arena, const struct settings *settings);
