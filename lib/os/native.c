/* This platform's table, with its clock and its name. */
#include "os.h"

#include <stdio.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#ifdef __GLIBC__
#include <gnu/libc-version.h>
#include <sys/syscall.h>
#endif

int wp_os_result(long result)
{
    if (result >= 0)
        return (int)result;
    return errno > 0 ? -errno : -EIO;
}

static int native_now(WP_OS, int64_t *time)
{
    struct timespec now = {0, 0};
#if defined(__GLIBC__) && __GLIBC__ == 2 && __GLIBC_MINOR__ < 17
    /* These keep clock_gettime in librt, and the probe links with libc alone. */
    long result = syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
#else
    long result = clock_gettime(CLOCK_MONOTONIC, &now);
#endif

    (void)os;
    *time = now.tv_sec * WP_SECOND + now.tv_nsec;
    return wp_os_result(result);
}

static int native_pause(WP_OS, int64_t time)
{
    struct timespec span = {(time_t)(time / WP_SECOND), (long)(time % WP_SECOND)};

    (void)os;
    return wp_os_result(nanosleep(&span, NULL));
}

static void name_libc(struct wp_identity *out, const char *system)
{
#if defined(__GLIBC__)
    (void)system;
    snprintf(out->libc, sizeof out->libc, "glibc %s", gnu_get_libc_version());
    snprintf(out->libc_built, sizeof out->libc_built, "glibc %d.%d", __GLIBC__, __GLIBC_MINOR__);
#else
#if defined(__BIONIC__)
    system = "bionic";
#elif defined(__DEFINED_size_t)
    /* musl has no macro or version of its own; this guard is peculiar to its headers. */
    system = "musl";
#endif
    snprintf(out->libc, sizeof out->libc, "%.100s", system);
    snprintf(out->libc_built, sizeof out->libc_built, "%.100s", system);
#endif
}

static int native_identity(WP_OS, struct wp_identity *out)
{
    struct utsname name;

    (void)os;
    memset(&name, 0, sizeof name);
    if (uname(&name) < 0)
        return wp_os_result(-1);
    snprintf(out->kernel, sizeof out->kernel, "%.30s %.90s", name.sysname, name.release);
    snprintf(out->machine, sizeof out->machine, "%.100s", name.machine);
    name_libc(out, name.sysname);
    return 0;
}

void wp_os_native(struct wp_os *os)
{
    memset(os, 0, sizeof *os);
    os->now = native_now;
    os->pause = native_pause;
    os->identity = native_identity;
    wp_os_add_files(os);
    wp_os_add_durability(os);
    wp_os_add_evidence(os);
}
