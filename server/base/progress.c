#include "npuscope/base/progress.h"

static progress_listener current_listener;
static void *current_context;

void progress_listen(progress_listener listener, void *context)
{
    current_listener = listener;
    current_context = context;
}

void progress_report(double fraction)
{
    if (current_listener) {
        current_listener(fraction, current_context);
    }
}
