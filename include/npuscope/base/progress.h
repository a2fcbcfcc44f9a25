/* progress.h - how far the one job of this process has come. Nothing listens by default. */
#ifndef NPUSCOPE_BASE_PROGRESS_H
#define NPUSCOPE_BASE_PROGRESS_H

typedef void (*progress_listener)(double fraction, void *context);

void progress_listen(progress_listener listener, void *context);

/* Readers report the share of their input that they have consumed, from 0 to 1. */
void progress_report(double fraction);

#endif
