/* Runs a command under a seccomp filter.
 * usage: sandbox kill|succeed|refuse|eio CALL,... COMMAND [ARGUMENT]... */
#include "../../lib/util/text.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifndef SYS_cachestat
#define SYS_cachestat 451
#endif

/* clang-format off */
#define CALL(name) {#name, SYS_##name}
/* clang-format on */
static const struct {
    const char *name;
    uint32_t number;
} calls[] = {
    CALL(fsync),      CALL(fdatasync),       CALL(sync),      CALL(syncfs),   CALL(msync),
    CALL(fallocate),  CALL(getrusage),       CALL(cachestat), CALL(flock),    CALL(fstatfs),
    CALL(ftruncate),  CALL(uname),           CALL(pwrite64),  CALL(unlinkat), CALL(mkdirat),
    CALL(getdents64), CALL(clock_nanosleep),
};

static int usage(const char *word)
{
    fprintf(stderr, "sandbox: cannot understand '%s'\n", word);
    return 125;
}

int main(int argc, char **argv)
{
    struct sock_filter filter[2 * WP_COUNT(calls) + 2] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr))};
    struct sock_fprog program = {1, filter};
    char name[WP_NAME_MAX];
    uint32_t action = SECCOMP_RET_ERRNO;

    if (argc < 4)
        return usage("so few arguments");
    if (strcmp(argv[1], "kill") == 0)
        action = SECCOMP_RET_KILL_PROCESS;
    else if (strcmp(argv[1], "refuse") == 0)
        action |= EPERM;
    else if (strcmp(argv[1], "eio") == 0)
        action |= EIO;
    else if (strcmp(argv[1], "succeed") != 0)
        return usage(argv[1]);
    for (const char *list = argv[2]; wp_next_field(&list, ',', name, sizeof name);) {
        size_t i = 0;

        while (i < WP_COUNT(calls) && strcmp(calls[i].name, name) != 0)
            i++;
        if (i == WP_COUNT(calls) || program.len + 3U > WP_COUNT(filter))
            return usage(name);
        filter[program.len++] =
            (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, calls[i].number, 0, 1);
        filter[program.len++] = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, action);
    }
    filter[program.len++] = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0)
        execvp(argv[3], argv + 3);
    perror("sandbox");
    return 125;
}
