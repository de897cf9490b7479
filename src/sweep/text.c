/* A sweep for the terminal, and as CSV. */
#include "sweep.h"
#include "../chart/chart.h"

#include <inttypes.h>

enum { PLOT_COLUMNS = 65, ROWS_PER_DECADE = 3, MOST_DECADES = 14, PLOT_MARGIN = 9 };

static char method_mark(int method)
{
    static const char marks[] = ".dfDSw";

    return (char)(method < (int)strlen(marks) ? marks[method] : '0' + method % 10);
}

static int plot_column(const struct wp_axes *axes, uint64_t writes)
{
    return (int)(wp_axes_x(axes, writes) * (PLOT_COLUMNS - 1) + 0.5);
}

static void put_plot(struct wp_text *out, const struct wp_report *report)
{
    const struct wp_axes axes = wp_sweep_axes(report);
    int rows = WP_MIN(axes.decades, MOST_DECADES) * ROWS_PER_DECADE;
    char grid[MOST_DECADES * ROWS_PER_DECADE + 1][PLOT_COLUMNS + WP_SYNC_METHODS + 1];
    char label[WP_NUMBER_MAX];
    int column = -2;

    memset(grid, ' ', sizeof grid);
    for (const struct wp_timing *point = report->timings;
         point < report->timings + report->timing_count; point++) {
        char *cell = &grid[(int)(wp_axes_y(&axes, point->p50_us) * rows + 0.5)]
                          [plot_column(&axes, wp_sweep_writes(report, point))];

        /* Marks that fall on one spot stand side by side. */
        for (int shift = 0; *cell != ' ' && shift < WP_SYNC_METHODS; shift++)
            cell++;
        *cell = method_mark(point->method);
    }
    for (int row = rows; row >= 0; row--) {
        int length = (int)sizeof grid[row];

        while (length > 0 && grid[row][length - 1] == ' ')
            length--;
        wp_put(out, "%*s |%.*s\n", PLOT_MARGIN - 2,
               row % ROWS_PER_DECADE == 0 ? wp_axes_label(label, &axes, row / ROWS_PER_DECADE) : "",
               length, grid[row]);
    }
    memset(grid[0], '-', PLOT_COLUMNS);
    wp_put(out, "%*s+%.*s\n%*s", PLOT_MARGIN - 1, "", PLOT_COLUMNS, grid[0], PLOT_MARGIN - 1,
           wp_is_by_clients(report) ? "clients" : "writes");
    for (int doubling = 0; doubling <= axes.doublings; doubling++) {
        int next = plot_column(&axes, UINT64_C(1) << doubling);

        wp_put(out, "%*" PRIu64, next - column, UINT64_C(1) << doubling);
        column = next;
    }
    wp_put(out, "\n");
}

static void put_sweep_table(struct wp_text *out, const struct wp_report *report)
{
    const struct wp_timing *curves[WP_SYNC_METHODS + 1][WP_MAX_TIMINGS];
    unsigned counts[WP_SYNC_METHODS + 1];
    bool by_clients = wp_is_by_clients(report);
    int first = report->timings[0].method;

    wp_put(out, "\n%s", by_clients ? "Commits a second:\nclients" : "writes");
    for (int method = 0; method <= WP_SYNC_METHODS; method++) {
        counts[method] = wp_sweep_curve(report, method, curves[method]);
        if (counts[method] > 0)
            wp_put(out, "  %c %-9s", method_mark(method), wp_timing_name(curves[method][0]));
    }
    for (unsigned i = 0; i < counts[first]; i++) {
        wp_put(out, "\n%*" PRIu64, 6 + by_clients, wp_sweep_writes(report, curves[first][i]));
        for (int method = 0; method <= WP_SYNC_METHODS; method++)
            if (i < counts[method])
                wp_put(out, "%*s", 4 + (int)WP_MAX(9, strlen(wp_timing_name(curves[method][0]))),
                       by_clients ? WP_FIXED(curves[method][i]->commits_per_s, 0)
                                  : WP_DURATION(curves[method][i]->p50_us));
    }
    wp_put(out, "\n");
}

void wp_write_sweep_text(struct wp_text *out, const struct wp_report *report,
                         const struct wp_style *style)
{
    char storage[WP_LINE_MAX];

    if (report->timing_count == 0) {
        wp_write_text(out, report, style);
        return;
    }
    for (unsigned i = 0; i < report->notes.count; i++)
        wp_put_wrapped(out, "", "  ", "%s", report->notes.lines[i]);
    for (unsigned i = 0; i < report->warnings.count; i++)
        wp_put_wrapped(out, "Warning: ", "         ", "%s", report->warnings.lines[i]);
    wp_put(out, "%s", out->length > 0 ? "\n" : "");
    if (wp_is_by_clients(report))
        wp_put_wrapped(out, "", "", "What a client waits for a commit, on %s",
                       wp_describe_storage(storage, &report->system));
    else
        wp_put_wrapped(out, "", "", "Median time per commit, in %swrites of %s, on %s",
                       report->settings.direct ? "O_DIRECT " : "",
                       WP_SIZE(report->settings.block_size),
                       wp_describe_storage(storage, &report->system));
    wp_put(out, "\n");
    put_plot(out, report);
    put_sweep_table(out, report);
}

static void put_clients_csv(struct wp_text *out, const struct wp_report *report)
{
    wp_put(out, "method,clients,samples,commits_per_s,wait_us\n");
    for (const struct wp_timing *point = report->timings;
         point < report->timings + report->timing_count; point++)
        wp_put(out, "%s,%u,%u,%s,%s\n", wp_timing_name(point), point->clients, point->samples,
               WP_FIXED(point->commits_per_s, 1), WP_FIXED(point->p50_us, 1));
}

void wp_write_sweep_csv(struct wp_text *out, const struct wp_report *report,
                        const struct wp_style *style)
{
    (void)style;
    if (wp_is_by_clients(report)) {
        put_clients_csv(out, report);
        return;
    }
    wp_put(out, "method,writes,bytes,direct,samples,p25_us,p50_us,p75_us,flushes_per_commit\n");
    for (const struct wp_timing *point = report->timings;
         point < report->timings + report->timing_count; point++)
        wp_put(out, "%s,%" PRIu64 ",%" PRIu64 ",%s,%u,%s,%s,%s,%s\n", wp_timing_name(point),
               wp_sweep_writes(report, point), point->bytes, report->settings.direct ? "yes" : "no",
               point->samples, WP_FIXED(point->p25_us, 1), WP_FIXED(point->p50_us, 1),
               WP_FIXED(point->p75_us, 1), point->flushes < 0 ? "" : WP_FIXED(point->flushes, 2));
}
