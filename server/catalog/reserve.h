/* reserve.h - a file that holds disk space for the commits that must work on a full disk. Failures
 * are not reported: they only leave less in reserve. */
#ifndef NPUSCOPE_CATALOG_RESERVE_H
#define NPUSCOPE_CATALOG_RESERVE_H

#include <stdbool.h>

struct reserve {
    char *path; /* NULL if none is kept. */
    bool is_whole;
};

void reserve_release(struct reserve *reserve);

/* Takes as much of its size as the disk has. Costs nothing once it is whole. */
void reserve_refill(struct reserve *reserve);

#endif
