/* front/: what the configure-time probe and the walprobe command share.
 *
 * A program is a list of subcommands. arguments.c picks one and reads its options, supervise.c runs
 * the library in a child process, and status.c and output.c deliver the result. */
#ifndef WP_CLI_H
#define WP_CLI_H

#include "../../lib/format/formats.h"
#include "../../lib/run/run.h"

enum cli_status { CLI_OK, CLI_FAILED, CLI_USAGE, CLI_CANNOT_TELL };

/* The options that a subcommand takes, as bits. */
enum cli_option_set {
    CLI_PROBING = 1 << 0, /* all of the library's */
    CLI_OUTPUT = 1 << 1,
    CLI_EXPECT = 1 << 2,
    CLI_REPEAT = 1 << 3,
    CLI_THRESHOLD = 1 << 4,
    CLI_FILE = 1 << 5,
    CLI_LATENCY = 1 << 6
};

enum { CLI_MAX_OPERANDS = 2 };

struct cli_arguments {
    struct wp_settings settings;
    const char *format; /* "text" unless given */
    const char *output; /* NULL for standard output */
    bool format_given;
    struct wp_expectations expectations;
    uint64_t repeat;            /* 0 unless given */
    double threshold;           /* negative unless given */
    const char *file;           /* NULL unless given */
    uint64_t duration, max_p99; /* 0 unless given */
    unsigned operand_count;
    const char *operands[CLI_MAX_OPERANDS];
};

struct cli_option {
    const char *name, *argument, *help;
    enum cli_option_set set;
    enum cli_status (*take)(struct cli_arguments *arguments, const char *value);
};

struct cli_command {
    const char *name, *operands, *summary;
    const char *formats; /* as "a, b"; NULL for those of a report */
    unsigned least_operands, most_operands;
    unsigned options;
    const struct cli_option *own_options; /* that no other takes, up to one with no name */
    enum cli_status (*run)(const struct cli_arguments *arguments);
};

extern const struct cli_command cli_run_command;
/* Calls RUN once, or as often as --repeat asks. */
enum cli_status cli_repeat(const struct cli_arguments *arguments,
                           enum cli_status (*run)(const struct cli_arguments *arguments));

/* A whole program. COMMANDS ends with NULL; the first is taken when none is named. */
int cli_main(int argc, char **argv, const struct cli_command *const *commands);

/* Prints one line on standard error, and returns STATUS. */
enum cli_status cli_fail(enum cli_status status, const char *format, ...) WP_PRINTF(2, 3);
bool cli_is_terminal(int fd);
bool cli_wants_colour(const struct cli_arguments *arguments);
enum cli_status cli_status_of(enum wp_outcome outcome);
/* Says why the default sync method is not real. */
enum cli_status cli_fail_for_default_sync(const struct wp_report *report);
/* Writes TEXT, durably if to a file, and frees it. A PATH of NULL is standard output. */
enum cli_placing { CLI_REPLACE, CLI_KEEP_EXISTING, CLI_ADD_TO_BATCH /* PATH is its directory */ };
enum cli_status cli_deliver(struct wp_text *text, const char *path, enum cli_placing placing);
/* Writes REPORT where the arguments ask, and holds it to their expectations. */
enum cli_status cli_deliver_report(const struct cli_arguments *arguments,
                                   const struct wp_report *report, wp_writer *write);

/* Probes the directory that the arguments name, in a child that can hang or be killed without harm.
 * Unless it fails, REPORT is complete. A signal that ends the run ends the program, but with
 * --duration that is left to the caller, who calls cli_end_if_signalled. */
enum cli_status cli_supervise(const struct cli_arguments *arguments, wp_timing_stage *timing,
                              struct wp_report *report);
void cli_end_if_signalled(void);

#endif
