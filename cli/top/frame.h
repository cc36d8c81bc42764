/* One screen of pmcinject top. */
#pragma once

#include "cli.h"
#include "top/follow.h"

/* The rates between each image's two latest reports, or since its start. False after a message. */
bool frame_write(struct destination *destination, const struct followed *first);
