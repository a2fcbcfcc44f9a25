/* The sampled tables of a unified database, as counters with the names and units of a trace. */
#include <ctype.h>
#include <math.h>

#include "loader.h"
#include "npuscope/base/intern.h"

enum {
    MAX_SERIES = 4,
    COLUMN_TIME = 0,
    COLUMN_DEVICE,
    COLUMN_UNIT,
    COLUMN_KIND,
    COLUMN_FIRST_VALUE
};

#define KIB 1024.0
#define MIB (1024.0 * 1024.0)

struct series {
    const char *name; /* %n is the unit, %d the same unless it is 0, and %k the kind. */
    double divisor;
    bool is_sum; /* Of the columns before it. */
};

static const struct counter_table {
    const char *table;
    const char *process;
    const char *columns; /* The unit, the kind and the values; "-" where there is none. */
    struct series series[MAX_SERIES];
} counter_tables[] = {
    {"AICORE_FREQ", "AI Core Freq", "dieId, -, freq", {{"AI Core Freq (MHz)%d", 1}}},
    {"NPU_MEM",
     "NPU MEM",
     "-, type, ddr, hbm",
     {{"%k/DDR (KB)", KIB}, {"%k/HBM (KB)", KIB}, {"%k/Memory (KB)", KIB, true}}},
    {"HBM", "HBM", "hbmId, type, bandwidth", {{"HBM %n/%k (MB/s)", MIB}}},
    {"DDR", "DDR", "-, -, read, write", {{"DDR/Read (MB/s)", MIB}, {"DDR/Write (MB/s)", MIB}}},
    {"LLC",
     "LLC",
     "llcId, mode, hitRate, throughput",
     {{"LLC %n %k/Hit Rate (%)", 100}, {"LLC %n %k/Throughput (MB/s)", MIB}}},
    {"ACC_PMU",
     "Acc PMU",
     "accId, -, readBwLevel, writeBwLevel, readOstLevel, writeOstLevel",
     {{"read_bandwidth #%n", 1},
      {"write_band_width #%n", 1},
      {"read_ost #%n", 1},
      {"write_ost #%n", 1}}},
    {"SOC_BANDWIDTH_LEVEL",
     "Stars Soc Info",
     "-, -, l2BufferBwLevel, mataBwLevel",
     {{"L2 Buffer Bw Level", 1}, {"Mata Bw Level", 1}}},
    {"QOS", "QoS", "-, eventName, bandwidth", {{"QoS %k", MIB}}},
};

/* What tells the series of one table apart. */
struct origin {
    uint32_t device;
    uint32_t unit;
    uint32_t kind;
};

static void add_kind(struct buffer *name, struct text kind)
{
    if (text_is(kind, "app")) {
        buffer_add_string(name, "APP");
    } else if (kind.size > 0) {
        buffer_add_char(name, (char)toupper((unsigned char)kind.data[0]));
        buffer_add_text(name, text_skip(kind, 1));
    }
}

static uint32_t add_counter(struct capture *capture, const char *process, const char *pattern,
                            struct origin origin)
{
    struct buffer name = {0};
    for (const char *at = pattern; *at; at++) {
        switch (at[0] == '%' && at[1] != ')' ? *++at : 0) {
        case 'n':
            buffer_add_integer(&name, origin.unit);
            break;
        case 'd':
            buffer_format(&name, origin.unit ? " #%u" : "", origin.unit);
            break;
        case 'k':
            add_kind(&name, capture_text(capture, origin.kind));
            break;
        default:
            buffer_add_char(&name, *at);
        }
    }
    uint32_t track = builder_counter(
        capture, builder_named_process(capture, LAYER_COUNTERS, process, origin.device),
        buffer_text(&name));
    capture->tracks.items[track].device = origin.device;
    buffer_free(&name);
    return track;
}

static void add_samples(struct capture *capture, const struct counter_table *table,
                        const struct database_rows *rows, struct origin origin, uint32_t *tracks)
{
    double sum = 0;
    for (int i = 0; i < MAX_SERIES && table->series[i].name; i++) {
        const struct series *series = &table->series[i];
        double value = series->is_sum ? sum : database_real(rows, COLUMN_FIRST_VALUE + i);
        if (isfinite(value)) {
            sum += value;
            if (tracks[i] == NO_INDEX) {
                tracks[i] = add_counter(capture, table->process, series->name, origin);
            }
            builder_add_sample(capture, tracks[i], loader_instant(rows, COLUMN_TIME),
                               value / series->divisor);
        }
    }
}

static void read_counter_table(struct loader *loader, const struct counter_table *table)
{
    struct intern_pool origins = {0};
    ARRAY(uint32_t) tracks = {0}; /* MAX_SERIES for each origin. */
    char *columns = memory_format("timestampNs, deviceId, %s", table->columns);
    struct database_rows *rows = database_select(loader->database, table->table, columns);
    while (database_next_row(rows)) {
        if (loader_instant(rows, COLUMN_TIME) == NO_VALUE) {
            loader->invalid_rows++;
            continue;
        }
        uint32_t unit = database_index(rows, COLUMN_UNIT);
        struct origin origin = {database_index(rows, COLUMN_DEVICE), unit == NO_INDEX ? 0 : unit,
                                loader_string(loader, rows, COLUMN_KIND)};
        size_t index = intern(&origins, (struct text){(const char *)&origin, sizeof origin}) - 1;
        while (tracks.count < (index + 1) * MAX_SERIES) {
            array_add(&tracks, NO_INDEX);
        }
        add_samples(loader->capture, table, rows, origin, tracks.items + index * MAX_SERIES);
    }
    database_end(rows);
    free(columns);
    intern_free(&origins);
    array_free(&tracks);
}

void unified_read_counters(struct loader *loader)
{
    for (size_t i = 0; i < COUNT_OF(counter_tables); i++) {
        read_counter_table(loader, &counter_tables[i]);
    }
}
