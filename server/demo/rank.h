/* rank.h - runs a program on one rank: a host that stays ahead, its task queue, and a device.
 *
 * A job runs twice. In the rehearsal all ranks take turns, and the network learns when each
 * collective ends. Then each rank runs again alone, with the same noise and a recorder, so only
 * one rank's files are ever open. */
#ifndef NPUSCOPE_DEMO_RANK_H
#define NPUSCOPE_DEMO_RANK_H

#include "network.h"

struct dumps;
struct rank;

/* With no recorder it rehearses. Everything is borrowed, and `dumps` may be NULL. */
struct rank *rank_new(uint32_t number, const struct program *program, struct network *network,
                      struct recorder *recorder, struct dumps *dumps);

/* Runs until it has finished or has to wait for another rank. False if it got nowhere. */
bool rank_run(struct rank *rank);

/* The latest time that its host or device has reached. */
int64_t rank_time_ns(const struct rank *rank);

/* Ends the recording. A rank that is still waiting does so until `abort_ns`. */
void rank_stop(struct rank *rank, int64_t abort_ns);

void rank_free(struct rank *rank);

#endif
