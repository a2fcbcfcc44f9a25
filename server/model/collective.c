#include "npuscope/model/collective.h"

#include <inttypes.h>
#include <math.h>

#include "npuscope/model/store.h"

struct collective collective_unknown(void)
{
    return (struct collective){.start_ns = NO_VALUE,
                               .duration_ns = NO_VALUE,
                               .exact_duration_ns = NAN,
                               .listed_duration_ns = NAN,
                               .element_count = NO_VALUE,
                               .sequence = NO_VALUE,
                               .slice = NO_INDEX,
                               .device = NO_INDEX,
                               .rank_count = NO_INDEX,
                               .peer = NO_INDEX,
                               .step = NO_INDEX};
}

double collective_elapse_ms(const struct collective *collective)
{
    double exact_ns = collective->exact_duration_ns;
    return (isnan(exact_ns) ? (double)collective->duration_ns : exact_ns) / 1e6;
}

/* 0 for a type that is not known. */
static int64_t element_bytes(struct text data_type)
{
    /* HCCL's names hold their bits; the rest are PyTorch's, as Kineto writes them. */
    static const struct {
        const char *part;
        int64_t bytes;
    } widths[] = {
        {"FP8", 1},
        {"Float8", 1},
        {"128", 16},
        {"64", 8},
        {"32", 4},
        {"16", 2},
        {"8", 1},
        {"Byte", 1},
        {"Char", 1},
        {"Bool", 1},
        {"ComplexDouble", 16},
        {"ComplexFloat", 8},
        {"ComplexHalf", 4},
        {"Half", 2},
        {"Short", 2},
        {"Float", 4},
        {"Double", 8},
        {"Long", 8},
        {"Int", 4},
    };
    for (size_t i = 0; i < COUNT_OF(widths); i++) {
        if (text_contains(data_type, widths[i].part)) {
            return widths[i].bytes;
        }
    }
    return 0;
}

int64_t collective_size_bytes(const struct store *store, const struct collective *collective)
{
    int64_t width = element_bytes(store_text(store, collective->data_type));
    int64_t count = collective->element_count;
    return width > 0 && count >= 0 && count <= INT64_MAX / width ? count * width : NO_VALUE;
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

uint32_t collective_hash_digits(struct store *store, uint32_t name)
{
    /* <type>_<digits>_<sequence>, and since 2024 _<repeat>. */
    struct text rest = store_text(store, name);
    struct text part;
    uint64_t number;
    while (text_split(&rest, '_', &part)) {
        if (part.size == 3 && rest.size > 0 && number_parse_unsigned(part, &number)) {
            return store_intern(store, part);
        }
    }
    return 0;
}
