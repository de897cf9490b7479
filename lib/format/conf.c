/* A postgresql.conf fragment. A server refuses to start on a setting that it does not know, so only
 * wal_sync_method, which every release has, is in force, if it was measured as a server writes. */
#include "formats.h"

static void put_conf_reason(struct wp_text *out, const struct wp_report *report, int choice)
{
    wp_put(out, "\n");
    WP_PUT_COMMENT(out, "%s (%s): %s.", wp_chosen_name(report, choice),
                   wp_word(WP_ORIGINS, report->choices[choice].origin),
                   report->choices[choice].reason);
}

static void put_conf_direct(struct wp_text *out)
{
    WP_PUT_COMMENT(out, "For a test server only. PostgreSQL 16 and later have this setting for "
                        "developers, and older releases do not start with it:");
    wp_put(out, "#debug_io_direct = 'wal'\n");
}

static void put_conf_segments(struct wp_text *out, const struct wp_report *report)
{
    int method = report->choices[WALPROBE_CHOICE_PREALLOC].value;

    put_conf_reason(out, report, WALPROBE_CHOICE_PREALLOC);
    if (report->system.copy_on_write)
        WP_PUT_COMMENT(
            out,
            "This filesystem is copy-on-write, so neither zeros nor a recycled segment reserve any "
            "space. Try these two (PostgreSQL 12 and later):");
    else if (method == WALPROBE_PREALLOC_SPARSE)
        WP_PUT_COMMENT(out,
                       "For sparse segments (PostgreSQL 12 and later). They reserve no space, so a "
                       "full disk stops the server in the middle of a commit:");
    else
        WP_PUT_COMMENT(out, "PostgreSQL fills new log segments with zeros%s.",
                       method == WALPROBE_PREALLOC_WRITE_ZEROS
                           ? " already"
                           : ", and has no setting for this method");
    if (report->system.copy_on_write || method == WALPROBE_PREALLOC_SPARSE)
        wp_put(out, "#wal_init_zero = off\n");
    if (report->system.copy_on_write)
        wp_put(out, "#wal_recycle = off\n");
}

void wp_write_conf(struct wp_text *out, const struct wp_report *report,
                   const struct wp_style *style)
{
    const struct wp_decision *segments = &report->choices[WALPROBE_CHOICE_PREALLOC];
    const char *sync = wp_chosen_name(report, WALPROBE_CHOICE_SYNC);
    int timed_in = segments->origin == WALPROBE_ORIGIN_PINNED
                       ? segments->value
                       : report->settings.preferences[WALPROBE_CHOICE_PREALLOC].default_method;
    int tree_method = report->choices[WALPROBE_CHOICE_TREE_SYNC].value;
    bool unsafe = report->verdicts[report->choices[WALPROBE_CHOICE_SYNC].value].value ==
                  WALPROBE_VERDICT_FAKE;
    bool unfilled =
        wp_is_fast(report, WALPROBE_CHOICE_SYNC, sync) && timed_in != WALPROBE_PREALLOC_WRITE_ZEROS;

    (void)style;
    if (!wp_begin_advice(out, report))
        return;
    put_conf_reason(out, report, WALPROBE_CHOICE_SYNC);
    if (unfilled)
        WP_PUT_COMMENT(out, "That was not measured in segments of zeros, which a server uses.");
    wp_put(out, "%swal_sync_method = %s\n",
           unsafe || unfilled || report->settings.direct ? "#" : "", sync);
    if (report->settings.direct) {
        WP_PUT_COMMENT(out,
                       "That was measured with O_DIRECT, so set it only together with the next.");
        put_conf_direct(out);
    }
    if (!report->settings.direct &&
        report->choices[WALPROBE_CHOICE_WRITE].value == WALPROBE_WRITE_DIRECT) {
        put_conf_reason(out, report, WALPROBE_CHOICE_WRITE);
        put_conf_direct(out);
    }
    put_conf_segments(out, report);
    put_conf_reason(out, report, WALPROBE_CHOICE_EXTEND);
    WP_PUT_COMMENT(out, "Known to PostgreSQL 18.2 and later, and to recent releases of 16 and 17:");
    wp_put(out, "#file_extend_method = %s\n", wp_chosen_name(report, WALPROBE_CHOICE_EXTEND));
    put_conf_reason(out, report, WALPROBE_CHOICE_TREE_SYNC);
    WP_PUT_COMMENT(out, "After a crash, PostgreSQL 14 and later can use fsync or syncfs:");
    if (tree_method == WALPROBE_TREE_SYNC_SYNCFS)
        WP_PUT_COMMENT(out, "(Before Linux 5.8, syncfs does not report a failed write.)");
    wp_put(out, "#recovery_init_sync_method = %s\n",
           tree_method == WALPROBE_TREE_SYNC_SYNCFS ? "syncfs" : "fsync");
}
