/* The probe that configure compiles and runs. It links with libc alone: cc walprobe-probe.c
 *
 * It finds the disks under a directory, checks whether each sync and preallocation call is real,
 * races the real ones against the default, and prints its answers. To see when a sync is called
 * real, read judge_sync. To see when a default changes, read the comment "When does a default
 * change?". A build uses this file only if its module has the same protocol number. */
#define WALPROBE_PROTOCOL 1

/* NOLINTBEGIN(bugprone-suspicious-include) */
#include "parts.c"
#include "watchdog.c"
/* ==== answers ==== */
#include "reply.c"
#include "site.c"
#include "main.c"
/* NOLINTEND(bugprone-suspicious-include) */
