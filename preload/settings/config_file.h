/* Finds and reads the user's INI file. */
#pragma once

#include "settings/ini_text.h"

struct config_file {
    const char *path;
    struct ini_entry *entries; /* NULL if there is no file, or a warning says what is wrong */
};

/* Reads PMC_CONFIG, else the file under the XDG config folder. */
struct config_file config_file_load(struct arena *arena);
