#include "pair.h"

bool wp_both_have(const struct wp_pair *pair, int figure)
{
    return pair->old[figure] >= 0 && pair->new[figure] >= 0;
}

double wp_growth(const struct wp_pair *pair, int figure)
{
    return wp_both_have(pair, figure) ? pair->new[figure] - pair->old[figure] : 0;
}

static const char *describe_figure(char *to, int figure, double value)
{
    if (figure == WP_COST_WAITS || figure == WP_COST_FLUSHES || figure == WP_COST_REQUESTS)
        return wp_fixed(to, value, figure != WP_COST_WAITS);
    return figure == WP_COST_WRITTEN ? wp_size(to, (uint64_t)value) : wp_duration(to, value);
}

void wp_add_figure(const struct wp_pair *pair, int figure, const char *name, bool worse,
                   const char *remark)
{
    char number[WP_NUMBER_MAX];
    struct wp_finding *finding;

    if (!wp_both_have(pair, figure))
        return;
    finding = wp_add_finding(pair->comparison, figure <= QUICKEST ? WP_COST : WP_TAIL, name);
    finding->changed = true;
    finding->unverified = pair->unverified;
    WP_SET(finding->before, "%s", describe_figure(number, figure, pair->old[figure]));
    WP_SET(finding->after, "%s", describe_figure(number, figure, pair->new[figure]));
    if (worse && pair->doubt != NULL) {
        finding->outcome = WP_CANNOT_TELL;
        WP_SET(finding->remark, "not judged: %s", pair->doubt);
        return;
    }
    if (worse || figure == WP_COST_DEVICE)
        WP_SET(finding->remark, "%s", remark);
    finding->outcome = worse ? WP_FAILED : WP_FINE;
}
