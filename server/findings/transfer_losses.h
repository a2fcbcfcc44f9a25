/* transfer_losses.h - what one rank loses to transfers that are slower than they could be. The
 * loss of each collective goes to one flaw only, the first below that it has. */
#ifndef NPUSCOPE_FINDINGS_TRANSFER_LOSSES_H
#define NPUSCOPE_FINDINGS_TRANSFER_LOSSES_H

#include "npuscope/analysis/communication.h"
#include "npuscope/analysis/settings.h"

enum transfer_flaw {
    FLAW_UNALIGNED,
    FLAW_SMALL,
    FLAW_CONTENTION,
    FLAW_LOW_BANDWIDTH,
    FLAW_COUNT
};

enum {
    MAX_TRANSFER_EXAMPLES = 3
};

struct transfer_loss {
    double lost_ms;     /* Only as far as computing does not hide communication. */
    double transfer_ms; /* Of the collectives with the flaw. */
    int64_t count;
    /* The share that the flaw has: of the time of copies if unaligned, of collectives if small. */
    double ratio;

    /* Over the channel of the worst example. */
    enum channel channel;
    double gb_per_s;
    double nominal_gb_per_s; /* NAN if it is not known. */
    double large_packet_ratio;

    const struct communication_operator *examples[MAX_TRANSFER_EXAMPLES]; /* Worst first. */
    double example_weights[MAX_TRANSFER_EXAMPLES];
};

void transfer_losses_measure(const struct capture *capture,
                             const struct analysis_settings *settings,
                             struct transfer_loss losses[FLAW_COUNT]);

#endif
