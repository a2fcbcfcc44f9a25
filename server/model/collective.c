#include "npuscope/model/collective.h"

#include <inttypes.h>
#include <math.h>

#include "npuscope/model/store.h"

struct collective collective_unknown(void)
{
    return (struct collective){.start_ns = NO_VALUE,
                               .duration_ns = NO_VALUE,
                               .exact_duration_ns = NAN,
                               .element_count = NO_VALUE,
                               .sequence = NO_VALUE,
                               .slice = NO_INDEX,
                               .device = NO_INDEX,
                               .rank_count = NO_INDEX,
                               .peer = NO_INDEX,
                               .step = NO_INDEX};
}

enum task_kind collective_task_kind(struct text name)
{
    static const char *const names[] = {
        [TASK_MEMCPY] = "Memcpy",           [TASK_REDUCE_INLINE] = "Reduce_Inline",
        [TASK_NOTIFY_WAIT] = "Notify_Wait", [TASK_NOTIFY_RECORD] = "Notify_Record",
        [TASK_RDMA_SEND] = "RDMASend",
    };
    for (size_t kind = TASK_MEMCPY; kind < COUNT_OF(names); kind++) {
        if (text_is(name, names[kind])) {
            return (enum task_kind)kind;
        }
    }
    return TASK_OTHER;
}

uint32_t collective_group_hash(struct store *store, struct text identifier)
{
    uint64_t hash;
    if (identifier.size == 0 || number_parse_unsigned(identifier, &hash)) {
        return store_intern(store, identifier);
    }
    uint32_t high = 0;
    uint32_t low = 0;
    for (size_t i = 0; i < identifier.size; i++) {
        high = 29 * high + (unsigned char)identifier.data[i];
        low = 131 * low + (unsigned char)identifier.data[i];
    }
    return store_intern_format(store, "%" PRIu64, (uint64_t)high << 32 | low);
}
