/* A crash-test counts what its own disk is sent, so no clock and no other program has a part in its
 * figures. There are hundreds of tests, so each finding tells of the one that changed most. */
#include "crash_tests.h"

enum { KNOWN_FORMAT = 1 };

/* A count is the mean of three commits, one of which may meet other work of the filesystem. */
#define MOST_GROWTH 0.4

static const struct count {
    const char *key, *name;
    double least_change; /* one that is part of the path is in most commits */
} counts[] = {
    {"flushes_per_commit", "flushes", 0.75},
    {"requests_per_commit", "requests", 0.75},
    {"bytes_per_commit", "bytes written", 2048},
};

/* The test whose count changed by the largest factor in one direction. */
struct extreme {
    const char *test; /* NULL if none changed enough */
    double before, after, factor;
};

static const char *text_of(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));

    return text != NULL ? text : "";
}

static bool has_outcome(const json_t *test, const char *outcome)
{
    return strcmp(text_of(test, "outcome"), outcome) == 0;
}

static bool is_count(const json_t *value)
{
    const double most = 1e12;

    return json_is_number(value) && json_number_value(value) >= 0 &&
           json_number_value(value) < most;
}

static const char *flaw_of_test(const json_t *test)
{
    const char *name = text_of(test, "name");

    if (name[0] == '\0' || text_of(test, "outcome")[0] == '\0')
        return "a test lacks its name or its outcome";
    if (name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_-./")] != '\0')
        return "a test has a name that crash-test does not give";
    for (size_t i = 0; i < WP_COUNT(counts); i++) {
        const json_t *value = json_object_get(test, counts[i].key);

        if (value != NULL && !is_count(value))
            return "a test has a count that is no number, or out of range";
    }
    return NULL;
}

const char *wp_flaw_of_crash_test(const json_t *report)
{
    const json_t *tests = json_object_get(report, "tests");
    const char *flaw = NULL;

    if (report == NULL)
        return "it is the report of a run";
    if (json_number_value(json_object_get(report, "crash_test_format")) != KNOWN_FORMAT)
        return "its format is of a later release";
    if (json_array_size(tests) == 0)
        return "it has no tests";
    for (size_t i = 0; flaw == NULL && i < json_array_size(tests); i++)
        flaw = flaw_of_test(json_array_get(tests, i));
    return flaw;
}

static const json_t *same_test(const json_t *tests, const json_t *test)
{
    for (size_t i = 0; i < json_array_size(tests); i++)
        if (strcmp(text_of(json_array_get(tests, i), "name"), text_of(test, "name")) == 0)
            return json_array_get(tests, i);
    return NULL;
}

static void compare_setup(struct wp_comparison *comparison, const json_t *old, const json_t *new,
                          const char *key)
{
    struct wp_finding *finding = wp_add_finding(comparison, WP_SETUP, key);

    finding->changed = strcmp(text_of(old, key), text_of(new, key)) != 0;
    WP_SET(finding->before, "'%s'", text_of(old, key));
    WP_SET(finding->after, "'%s'", text_of(new, key));
}

static void compare_outcomes(struct wp_comparison *comparison, const json_t *old, const json_t *new)
{
    struct wp_finding *finding = wp_add_finding(comparison, WP_VERDICT, "tests that fail");
    size_t failed_before = 0;
    size_t failed_after = 0;
    size_t unjudged = 0;

    for (size_t i = 0; i < json_array_size(new); i++) {
        const json_t *after = json_array_get(new, i);
        const json_t *before = same_test(old, after);

        failed_after += has_outcome(after, "failed");
        if (!has_outcome(after, "failed") || has_outcome(before, "failed"))
            continue;
        if (!has_outcome(before, "passed")) {
            unjudged++;
        } else if (finding->outcome != WP_FAILED) {
            finding->outcome = WP_FAILED;
            WP_SET(finding->remark, "the first that passed before is %s", text_of(after, "name"));
        }
    }
    for (size_t i = 0; i < json_array_size(old); i++) {
        const json_t *before = json_array_get(old, i);
        const json_t *after = same_test(new, before);

        failed_before += has_outcome(before, "failed");
        if (has_outcome(after, "passed") || has_outcome(after, "failed"))
            continue;
        unjudged += has_outcome(before, "passed") || has_outcome(before, "cannot_tell");
    }
    finding->changed = failed_before + failed_after > 0;
    WP_SET(finding->before, "%zu", failed_before);
    WP_SET(finding->after, "%zu", failed_after);
    if (unjudged > 0)
        wp_remark(
            &comparison->gaps,
            "%zu test%s did not run on both sides; give both the same options and kernel options",
            unjudged, wp_plural(unjudged));
}

/* Chance decides how many writers share a flush, and whether a full sync finds the file's times
 * changed. */
static bool has_steady_counts(const char *name)
{
    return strstr(name, "datasync.") != NULL && strstr(name, "_writers") == NULL &&
           strstr(name, "two_syncs") == NULL;
}

/* A disk without FUA gets a flush in its place. */
static bool are_counted_alike(const json_t *before, const json_t *after, const char *key)
{
    if (!has_steady_counts(text_of(before, "name")))
        return false;
    if (strcmp(text_of(before, "disk"), text_of(after, "disk")) != 0)
        return false;
    return json_object_get(before, key) != NULL && json_object_get(after, key) != NULL;
}

/* Takes the change from SMALL to LARGE if it is the largest so far. */
static bool is_extreme(struct extreme *extreme, const struct count *count, double small,
                       double large)
{
    double factor = large / WP_MAX(small, count->least_change / 2);

    if (large - small < count->least_change || factor <= extreme->factor)
        return false;
    extreme->factor = factor;
    return true;
}

static void show_change(struct wp_finding *finding, const struct extreme *change)
{
    int places = change->before + change->after < 1000;

    finding->changed = true;
    WP_SET(finding->before, "%s", WP_FIXED(change->before, places));
    WP_SET(finding->after, "%s", WP_FIXED(change->after, places));
    WP_SET(finding->remark, "in each commit of %s, which changed most", change->test);
}

static void compare_count(struct wp_comparison *comparison, const json_t *old, const json_t *new,
                          const struct count *count)
{
    struct wp_finding *finding = wp_add_finding(comparison, WP_COST, count->name);
    struct extreme more = {.factor = 1 + comparison->threshold};
    struct extreme fewer = more;
    size_t compared = 0;

    for (size_t i = 0; i < json_array_size(old); i++) {
        const json_t *test = json_array_get(old, i);
        const json_t *twin = same_test(new, test);
        double before = json_number_value(json_object_get(test, count->key));
        double after = json_number_value(json_object_get(twin, count->key));

        if (!are_counted_alike(test, twin, count->key))
            continue;
        compared++;
        if (is_extreme(&more, count, before, after))
            more = (struct extreme){text_of(test, "name"), before, after, more.factor};
        if (is_extreme(&fewer, count, after, before))
            fewer = (struct extreme){text_of(test, "name"), before, after, fewer.factor};
    }
    WP_SET(finding->before, "no more in any of %zu tests", compared);
    if (compared == 0) {
        wp_remark(
            &comparison->gaps,
            "no test of one writer has its %s counted on both sides, on the same kind of disk",
            count->name);
    } else if (more.test != NULL) {
        finding->outcome = WP_FAILED;
        show_change(finding, &more);
    } else if (fewer.test != NULL) {
        show_change(finding, &fewer);
    }
}

void wp_compare_crash_tests(struct wp_comparison *comparison, const json_t *old, const json_t *new,
                            double threshold)
{
    const json_t *old_tests = json_object_get(old, "tests");
    const json_t *new_tests = json_object_get(new, "tests");

    memset(comparison, 0, sizeof *comparison);
    comparison->of_crash_tests = true;
    comparison->old_count = 1;
    comparison->new_count = 1;
    comparison->threshold = threshold >= 0 ? threshold : MOST_GROWTH;
    wp_remark(&comparison->unseen, "times, and the counts of fsync, open_sync and several writers");
    compare_setup(comparison, old, new, "kernel");
    compare_setup(comparison, old, new, "mkfs_options");
    compare_setup(comparison, old, new, "mount_options");
    compare_outcomes(comparison, old_tests, new_tests);
    for (size_t i = 0; i < WP_COUNT(counts); i++)
        compare_count(comparison, old_tests, new_tests, &counts[i]);
    wp_conclude_comparison(comparison);
}
