/* A host with a 1 ms interval timer, whose signal restarts no system call. It probes through the
 * library, and prints the report as JSON. It fails if the timer did not fire meanwhile.
 * usage: ticking DIRECTORY [OPTION VALUE]... */
#define _XOPEN_SOURCE 700
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <walprobe.h>

static volatile sig_atomic_t ticked;

static void tick(int signal_number)
{
    (void)signal_number;
    ticked = 1;
}

static int start_timer(void)
{
    const struct itimerval every_millisecond = {{0, 1000}, {0, 1000}};
    struct sigaction action = {.sa_handler = tick};

    sigemptyset(&action.sa_mask);
    return sigaction(SIGALRM, &action, NULL) | setitimer(ITIMER_REAL, &every_millisecond, NULL);
}

int main(int argc, char **argv)
{
    walprobe *probe = NULL;
    char *report = NULL;
    int result = argc < 2 || argc % 2 != 0 ? -1 : walprobe_new(&probe);

    for (int i = 2; result >= 0 && i < argc; i += 2)
        result = walprobe_set_option(probe, argv[i], argv[i + 1]);
    if (result >= 0 && (result = start_timer()) == 0)
        result = walprobe_run(probe, argv[1]);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 0}, {0, 0}}, NULL);
    if (result >= 0 && ticked && walprobe_format_report(probe, "json", &report) >= 0)
        result = fputs(report, stdout);
    else
        result = -fprintf(stderr, "ticking: no report: %s\n",
                          probe != NULL ? walprobe_get_error(probe) : "wrong arguments");
    free(report);
    walprobe_free(probe);
    return result < 0;
}
