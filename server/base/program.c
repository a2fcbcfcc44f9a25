#include "npuscope/base/program.h"

#include <errno.h>
#include <sys/auxv.h>

/* /proc/self/exe is the running binary even after an upgrade has replaced its file. But in the
 * tarball it is the loader, which the kernel started with no loader of its own; there the script
 * that started it has put its own path in argv[0]. */
const char *program_path(void)
{
    return getauxval(AT_BASE) != 0 ? "/proc/self/exe" : program_invocation_name;
}
