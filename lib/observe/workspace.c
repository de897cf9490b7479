#include "workspace.h"
#include "../method/method.h"

int64_t wp_now(struct wp_session *session)
{
    int64_t time = 0;

    if (session->os->now(session->os, &time) == 0 && time > session->latest)
        session->latest = time;
    return session->latest;
}

int wp_must_stop(struct wp_session *session, int64_t deadline)
{
    const struct wp_hooks *hooks = session->hooks;

    if (!session->cancelled && hooks->cancel != NULL)
        session->cancelled = hooks->cancel(hooks->cancel_data) != 0;
    if (session->cancelled)
        return -ECANCELED;
    return wp_now(session) >= deadline ? -ETIMEDOUT : 0;
}

int wp_reserve(struct wp_session *session, uint64_t bytes)
{
    if (bytes > session->room)
        return -ENOSPC;
    session->room -= bytes;
    return 0;
}

static int spend(struct wp_session *session, uint64_t bytes, uint64_t new_space)
{
    uint64_t *written = &session->report->bytes_written;
    int result =
        *written + bytes > session->settings->max_bytes ? -ENOBUFS : wp_reserve(session, new_space);

    if (result == 0)
        *written += bytes;
    return result;
}

int wp_spend(struct wp_session *session, uint64_t bytes)
{
    return spend(session, bytes, bytes);
}

int wp_spend_in_place(struct wp_session *session, uint64_t bytes)
{
    return spend(session, bytes, session->report->system.copy_on_write ? bytes : 0);
}

void wp_progress(const struct wp_session *session, const char *stage, int percent)
{
    if (session->hooks->progress != NULL)
        session->hooks->progress(session->hooks->progress_data, stage, percent);
}

int wp_open_for_commits(const struct wp_session *session, const char *name, int method)
{
    int flags = method == 0 ? 0 : wp_sync_open_flags(session->os, method);

    if (flags < 0)
        return flags;
    if (session->settings->direct)
        flags |= session->os->traits.o_direct;
    return wp_scratch_open(&session->scratch, name, flags);
}
