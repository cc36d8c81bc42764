#include "functions/unsafe.h"

#include "base/macros.h"

#include <fnmatch.h>
#include <string.h>
#include <sys/auxv.h>

#define CALLED_BY_JIT "a JIT compiler's code may call it, and its runtime checks return addresses"

/* Whole names, or globs for names without their leading underscores. */
static const struct {
    const char *reason;
    const char *names[12];
} groups[] = {
    {"it returns twice, or in another process; name its caller",
     {"setjmp", "sigsetjmp", "getcontext", "vfork", "libc_vfork", "clone", "clone3",
      "interceptor_vfork", "interceptor_*setjmp"}},
    {"it runs in children that share the caller's memory, and does not return; name its caller",
     {"exec[lv]", "exec[lv][ep]", "execvpe", "execveat", "fexecve", "_exit", "Exit"}},
    {"it depends on who calls it; name its caller",
     {"dlopen", "dlmopen", "dlsym", "dlvsym", "dl_iterate_phdr", "backtrace", "mcount", "fentry__",
      "Unwind_*", "uw_init_context*", "unw_getcontext"}},
    {CALLED_BY_JIT, /* V8 */
     {"Builtins_*", "ZN2v88internal*Runtime_*", "ZN2v88internal*Builtin_*",
      "ZN2v88internal*CheckStackGuardState*", "Z*FunctionCallbackInfo*",
      "Z*PropertyCallbackInfo*"}},
    {"it is not called like a function",
     {"restore_rt", "start_context", "startcontext", "morestack*", "x86_indirect_thunk*",
      "x86_return_thunk", "llvm_retpoline*", "syscall_cancel_arch*", "OUTLINED_FUNCTION_*"}},
};

const char *unsafe_reason(const struct module *module, const char *symbol)
{
    if (module_segment_at(module, getauxval(AT_BASE)))
        return "it is part of the dynamic linker; name its caller";
    /* Only HotSpot's C interface is known to be called from ordinary code. */
    if (strcmp(module_name(module), "libjvm.so") == 0 && strncmp(symbol, "_Z", 2) == 0)
        return CALLED_BY_JIT;
    const char *name = symbol + strspn(symbol, "_");
    for (size_t i = 0; i < LENGTH_OF(groups); i++)
        for (const char *const *glob = groups[i].names; *glob; glob++)
            if (fnmatch(*glob, name, 0) == 0 || strcmp(*glob, symbol) == 0)
                return groups[i].reason;
    return NULL;
}
