/* libc's calls for the time, and for what a process has used and may use. */
#include "kernel.h"

#include <sys/resource.h>
#include <sys/utsname.h>
#include <time.h>

LIBC int clock_gettime(clockid_t clock, struct timespec *now)
{
    struct sim *sim = machine;

    (void)clock;
    sim->time += 30;
    int64_t time = sim->clock_step > 0 ? sim->time / sim->clock_step * sim->clock_step : WP_SECOND;
    *now = (struct timespec){(time_t)(time / WP_SECOND), (long)(time % WP_SECOND)};
    return 0;
}

LIBC int nanosleep(const struct timespec *span, struct timespec *left)
{
    (void)left;
    if (is_refused("nanosleep", "", 0))
        return -1;
    sim_pass_time(span->tv_sec * WP_SECOND + span->tv_nsec);
    return 0;
}

#ifndef __GLIBC__
typedef int __rusage_who_t, __rlimit_resource_t;
#endif

LIBC int getrusage(__rusage_who_t who, struct rusage *usage)
{
    assert_int_equal(who, RUSAGE_THREAD);
    if (is_refused("getrusage", "", 0))
        return -1;
    memset(usage, 0, sizeof *usage);
    usage->ru_oublock = machine->no_accounting ? 0 : (long)(machine->charged / 512);
    usage->ru_nvcsw = machine->hides_waits ? 0 : (long)machine->waits;
    return 0;
}

/* clang links AddressSanitizer into the program, and that asks for other limits as it starts. */
LIBC __attribute__((no_sanitize("address", "undefined"))) int
getrlimit(__rlimit_resource_t resource, struct rlimit *limit)
{
    if (resource != RLIMIT_FSIZE)
        return prlimit(0, resource, NULL, limit);
    limit->rlim_cur = machine->size_limit == UINT64_MAX ? RLIM_INFINITY : machine->size_limit;
    limit->rlim_max = RLIM_INFINITY;
    return 0;
}

LIBC int uname(struct utsname *name)
{
    if (is_refused("uname", "", 0))
        return -1;
    *name = (struct utsname){.sysname = "Linux", .machine = "x86_64"};
    WP_SET(name->release, "%s", machine->release);
    return 0;
}
