/* front/: the command line of the whole probe and of the walprobe command.
 *
 * A program is a list of subcommands. arguments.c picks one and reads its options, supervise.c runs
 * the library in a child process, and status.c and output.c deliver the result. */
#ifndef WP_CLI_H
#define WP_CLI_H

#include "../../lib/format/engines.h"
#include "find_log.h"
#include "supervise.h"
#include "../../lib/model/expect.h"

/* The options that a subcommand takes, as bits. */
enum cli_option_set {
    CLI_PROBING = 1 << 0, /* all of the library's */
    CLI_OUTPUT = 1 << 1,
    CLI_EXPECT = 1 << 2,
    CLI_REPEAT = 1 << 3,
    CLI_THRESHOLD = 1 << 4,
    CLI_FILE = 1 << 5,
    CLI_LATENCY = 1 << 6,
    CLI_CLIENTS = 1 << 7,
    CLI_REPORT = 1 << 8, /* how one is told */
    CLI_CLEAN_UP = 1 << 9,
    CLI_SEQUENCE = 1 << 10,
    CLI_CRASH = 1 << 11,
    CLI_ENGINE = 1 << 12,   /* it works as an engine does, though it tells no report */
    CLI_HOST = 1 << 14,     /* what a host's build asks for */
    CLI_FINDS_LOG = 1 << 15 /* no option: its directory is followed to a database's log */
};

/* "strace -ff" makes a file for each thread, and few systems let a process open more than this. */
enum { CLI_MAX_OPERANDS = 1000 };

/* Each is NULL or 0 unless given. */
struct cli_crash_arguments {
    const char *filesystems, *mkfs_options, *mount_options, *tests, *disk, *keep;
    uint64_t seed;
};

struct cli_arguments {
    struct wp_settings settings;
    const char *format; /* "text" unless given */
    const char *output; /* NULL for standard output */
    bool format_given, verbose, clean_up;
    struct wp_expectations expectations;
    uint64_t repeat;            /* 0 unless given */
    double threshold;           /* negative unless given */
    const char *file;           /* NULL unless given */
    uint64_t duration, max_p99; /* 0 unless given */
    struct wp_traffic traffic;
    bool fits_checkpoint, awaits_checkpoint; /* as struct wp_tally has them */
    const char *release;                     /* as it was typed; NULL unless given */
    const char *sequence;                    /* NULL unless given */
    struct cli_crash_arguments crash;
    unsigned unused_choices; /* as a report has them */
    bool no_probe, is_required;
    struct cli_found_log found;
    unsigned operand_count;
    const char *operands[CLI_MAX_OPERANDS];
};

struct cli_option {
    const char *name, *argument, *help;
    enum cli_option_set set;
    enum cli_status (*take)(struct cli_arguments *arguments, const char *value);
};

struct cli_probing_option {
    const char *name, *argument, *help; /* a switch has no argument */
};
/* Up to one with no name. */
const struct cli_probing_option *cli_probing_options(void);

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

/* SHARED are the options that are no command's own, up to one with no name. */
enum cli_status cli_print_help(const struct cli_command *const *commands,
                               const struct cli_option *shared);
enum cli_status cli_print_command_help(const struct cli_command *command,
                                       const struct cli_command *const *commands,
                                       const struct cli_option *shared);
/* "text, json", in TO of WP_NAME_MAX bytes. */
const char *cli_format_names(char *to, const struct cli_command *command);

/* What a mistyped word was meant to be. */
struct cli_guess {
    const char *best; /* NULL while no name is near enough */
    size_t distance;
};
void cli_consider(struct cli_guess *guess, const char *typed, const char *name);

/* Says that no engine has that NAME, and which was meant. */
enum cli_status cli_refuse_log(const char *name);
/* The name that --log has for the engine that people call NAME; else NAME. */
const char *cli_log_named(const char *name);
/* "10.11", or a version as an engine prints it, to what WP_RELEASE gives. */
bool cli_parse_release(const char *text, unsigned *release);
/* Refuses a release that the engine of LOG, which may be 0, has not had. */
enum cli_status cli_check_release(const struct cli_arguments *arguments, int log);
void cli_take_defaults_of_release(struct wp_settings *settings);
bool cli_is_terminal(int fd);
bool cli_wants_colour(const struct cli_arguments *arguments);
enum cli_status cli_status_of(enum wp_outcome outcome);
/* Says why the default sync method is not real. */
enum cli_status cli_fail_for_default_sync(const struct wp_report *report);
/* Writes TEXT, durably if to a file, and frees it. A PATH of NULL is standard output. */
enum cli_placing { CLI_REPLACE, CLI_KEEP_EXISTING, CLI_ADD_TO_BATCH /* PATH is its directory */ };
enum cli_status cli_deliver(struct wp_text *text, const char *path, enum cli_placing placing);
/* Writes REPORT where the arguments ask, and holds it to their expectations. It first gains advice,
 * unless it is a stored one that has some and no release is named. */
enum cli_status cli_deliver_report(const struct cli_arguments *arguments, struct wp_report *report,
                                   wp_writer *write);

/* Looks for a log at the directory of ARGUMENTS. With AS_ENGINE, the engine that it finds stands in
 * for a missing --log. */
enum cli_status cli_follow_to_log(struct cli_arguments *arguments, bool as_engine);
/* Adds to a new REPORT what that found. */
void cli_note_log(const struct cli_arguments *arguments, struct wp_report *report);

enum cli_status cli_take_choices(struct cli_arguments *arguments, const char *value);
/* Pins each choice that the host does not use to its default, so that it is not timed. */
enum cli_status cli_pin_unused_choices(struct cli_arguments *arguments);
void cli_warn_of_unused_pins(const struct cli_arguments *arguments);
/* Delivers the pins and the defaults, and touches no disk. */
enum cli_status cli_report_defaults(const struct cli_arguments *arguments);

/* The probe that the arguments ask for. With --duration its caller outlives a signal. */
struct cli_probe cli_probe_of(const struct cli_arguments *arguments);

#endif
