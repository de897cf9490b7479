/* Which filesystem holds the directory, on which devices, and may we write to them at full speed?
 */
#include "observe.h"

void wp_which_filesystem(struct wp_workspace *work, int dir)
{
    struct wp_system *system = &work->evidence->system;
    struct wp_survey *survey = &work->survey;

    *survey = (struct wp_survey){work->os, &work->evidence->mount, .stack = &work->evidence->stack};
    work->os->storage->what_lies_under(survey, dir);
    WP_SET(system->filesystem, "%s", survey->filesystem);
    WP_SET(system->mount_options, "%s", survey->options);
    system->compressed = survey->compressed;
    system->copy_on_write = survey->copy_on_write;
}

void wp_is_writing_limited(struct wp_workspace *work)
{
    if (work->os->storage->find_io_limit != NULL)
        work->os->storage->find_io_limit(&work->survey);
    WP_SET(work->evidence->system.io_limit, "%s", work->survey.io_limit);
}
