/* sender.h - sends local files into an open upload, over several connections, each file from where
 * the server's copy ends. It needs two pieces of memory for each connection. */
#ifndef NPUSCOPE_CLI_SENDER_H
#define NPUSCOPE_CLI_SENDER_H

#include "client.h"

struct sender_options {
    const char *server;
    const char *ca_file;
    int64_t connections;
    int64_t piece_bytes;
    int64_t retries;
    bool may_replace; /* A file that the upload has with other content. */
    bool shows_progress;
};

struct outgoing_file {
    const char *local_path;
    const char *path; /* In the upload; clean. */
    int64_t size_bytes;
};

struct sender_totals {
    int64_t total_bytes;
    int64_t sent_bytes; /* Before compression. */
    int64_t wire_bytes;
};

/* `upload` is the server's description of it. Fails with `path_conflict`, before it sends anything,
 * if a file would be replaced and may not be. */
MUST_CHECK bool sender_run(const struct sender_options *options, const struct json_node *upload,
                           const struct outgoing_file *files, size_t file_count,
                           struct sender_totals *totals, struct error *error);

/* After a failure: if trying again may help and `*failures` is below `retries`, counts this one,
 * pauses for longer each time, and returns true. */
bool sender_pause_to_retry(const struct error *error, int64_t *failures, int64_t retries);

#endif
