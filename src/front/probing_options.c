/* The core's options, as --help shows them. The core reads their values. */
#include "cli.h"

static const struct cli_probing_option probing_option_rows[] = {
    {"workload", "NAME", "judge by this workload alone"},
    {"effort", "LEVEL", "quick, normal (default) or thorough"},
    {"no-timing", NULL, "only find out what is real"},
    {"block-size", "SIZE", "size of one write (default 8k)"},
    {"segment-size", "SIZE", "size of a log segment (default 16M)"},
    {"direct", NULL, "write with O_DIRECT"},
    {"log", "NAME", "time the log of this engine"},
    {"commits", "SIZE[xN][:WEIGHT],...", "time commits of these sizes, in N writes"},
    {"align", "SIZE", "pad their writes to this (default: a block)"},
    {"recycled", NULL, "the log's segments are reused"},
    {"background", "RATE", "race beside so many bytes a second, or auto"},
    {"max-time", "TIME", "time limit (default 10s)"},
    {"max-bytes", "SIZE", "most to write (default 64M)"},
    {"seed", "N", "seed of the workloads (default 1)"},
    {"sync-method", "NAME", "pin the sync method"},
    {"prealloc-method", "NAME", "pin the segment method"},
    {"extend-method", "NAME", "pin the extension method"},
    {"tree-sync-method", "NAME", "pin the tree method"},
    {"write-method", "NAME", "pin the write method"},
    {"sync-methods", "A,B", "choose among these only"},
    {"prealloc-methods", "A,B", "choose among these only"},
    {"extend-methods", "A,B", "choose among these only"},
    {"write-methods", "A,B", "choose among these too"},
    {"default-sync-method", "NAME", "keep this unless another wins"},
    {"default-prealloc-method", "NAME", "keep this unless another wins"},
    {"default-extend-method", "NAME", "keep this unless another wins"},
    {0}};

const struct cli_probing_option *cli_probing_options(void)
{
    return probing_option_rows;
}
