#include "functions/names.h"

#include "base/out.h"
#include "functions/tools.h"

#include <fnmatch.h>

#define IDENTIFIER "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

/* Cuts off a last ".KIND.NUMBER". */
static bool cut_clone_suffix(char *symbol)
{
    static const char *const kinds[] = {".isra", ".constprop", ".lto_priv",
                                        ".part", ".llvm",      ".__uniq"};
    char *number = strrchr(symbol, '.');
    if (!number || number[1 + strspn(number + 1, "0123456789")])
        return false;
    for (size_t i = 0; i < LENGTH_OF(kinds); i++) {
        size_t length = strlen(kinds[i]);
        if ((size_t)(number - symbol) > length && memcmp(number - length, kinds[i], length) == 0) {
            *(number - length) = '\0';
            return true;
        }
    }
    return false;
}

bool names_set(struct names *names, const char *raw)
{
    size_t length = strcspn(raw, "@");
    const char *cold = strstr(raw, ".cold"); /* branched to, never called */
    if (length >= NAME_SIZE || (cold && (cold[5] == '\0' || cold[5] == '.')))
        return false;
    names->raw = raw;
    names->part = strstr(raw, ".part.") ?: "";
    names->is_demangled = false;
    *(char *)mempcpy(names->symbol, raw, length) = '\0';
    while (cut_clone_suffix(names->symbol))
        continue;
    return true;
}

/* The "(" of the parameters. */
static const char *parameters_of(const char *full)
{
    const char *at = strrchr(full, ')');
    for (int depth = 0; at && at > full; at--) {
        depth += (*at == ')') - (*at == '(');
        if (depth == 0)
            return at;
    }
    return full + strlen(full);
}

static int nesting_change(char character)
{
    return !!strchr("<([{", character) - !!strchr(">)]}", character);
}

static bool is_operator(const char *full, const char *at)
{
    return strncmp(at, "operator", 8) == 0 && !strspn(at + 8, IDENTIFIER) &&
           (at == full || at[-1] == ':' || at[-1] == ' ');
}

/* What follows a template's return type. */
static const char *after_return_type(const char *full, const char *end)
{
    const char *start = full;
    int depth = 0;
    for (const char *at = full; at < end && !is_operator(full, at); at++) {
        depth += nesting_change(*at);
        if (*at == ' ' && depth == 0)
            start = at + 1;
    }
    return start;
}

/* Leaves out template arguments and ABI tags. */
static void copy_bare(char *bare, const char *qualified)
{
    const char *at = qualified;
    for (int depth = 0; *at && (depth > 0 || !is_operator(qualified, at)); at++) {
        depth += *at == '<' || *at == '[';
        if (depth == 0)
            *bare++ = *at;
        depth -= *at == '>' || *at == ']';
    }
    memcpy(bare, at, strlen(at) + 1);
}

/* Rust ends a name with "::h" and a hash. */
static void cut_rust_hash(char *name)
{
    enum { DIGITS = 16 };
    char *last = strrchr(name, ':');
    if (last && last > name && last[1] == 'h' && strspn(last + 2, "0123456789abcdef") == DIGITS &&
        !last[2 + DIGITS])
        last[-1] = '\0';
}

static bool demangle(struct names *names)
{
    if (names->is_demangled)
        return names->full[0];
    names->is_demangled = true;
    if (!tools_demangle(names->symbol, names->full, NAME_SIZE)) {
        names->full[0] = '\0';
        return false;
    }
    cut_rust_hash(names->full);
    const char *end = parameters_of(names->full), *start = after_return_type(names->full, end);
    *(char *)mempcpy(names->qualified, start, end - start) = '\0';
    copy_bare(names->bare, names->qualified);
    return true;
}

char *names_region(struct names *names, char region[NAME_SIZE])
{
    return format_into(region, NAME_SIZE, "%s%s", demangle(names) ? names->full : names->symbol,
                       names->part);
}

void pattern_parse(struct pattern *pattern, struct arena *arena, const char *text)
{
    size_t length = strcspn(text, "@");
    *pattern = (struct pattern){
        .text = text,
        .name = arena_format(arena, "%.*s", (int)length, text),
        .library = text[length] ? text + length + 1 : NULL,
        .is_glob = strcspn(text, "*?[") < length,
        .is_identifier = strspn(text, IDENTIFIER) == length,
    };
}

bool pattern_matches_library(const struct pattern *pattern, const char *path)
{
    static const char *const forms[][2] = {{"", ""}, {"", ".*"}, {"lib", ".*"}};
    if (!pattern->library)
        return true;
    const char *name = strchr(pattern->library, '/') ? path : basename(path);
    for (size_t i = 0; i < LENGTH_OF(forms); i++) {
        char glob[NAME_SIZE];
        format_into(glob, sizeof glob, "%s%s%s", forms[i][0], pattern->library, forms[i][1]);
        if (fnmatch(glob, name, 0) == 0)
            return true;
    }
    return false;
}

/* Equality comes first: operator[] and f(char*) are names, though they look like globs. */
static bool matches(const struct pattern *pattern, const char *name)
{
    return strcmp(pattern->name, name) == 0 ||
           (pattern->is_glob && fnmatch(pattern->name, name, 0) == 0);
}

bool pattern_matches(const struct pattern *pattern, struct names *names)
{
    if (matches(pattern, names->symbol) || strcmp(pattern->name, names->raw) == 0)
        return true;
    /* Demangling is slow, and a plain name appears unchanged in the mangled one. */
    if (pattern->is_identifier && !strstr(names->symbol, pattern->name))
        return false;
    if (!demangle(names))
        return false;
    /* Else "*Widget*" would match every function that takes or returns one. */
    if (strchr(pattern->name, '(') &&
        (matches(pattern, names->full) || matches(pattern, strstr(names->full, names->qualified))))
        return true;
    return matches(pattern, names->qualified) || matches(pattern, names->bare);
}
