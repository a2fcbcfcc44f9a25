#include <stdio.h>
#include <unistd.h>

#include "npuscope/base/array.h"
#include "npuscope/base/intern.h"
#include "npuscope/base/map.h"
#include "npuscope/base/random.h"
#include "npuscope/base/sort.h"
#include "support/scratch.h"

struct item {
    int64_t key;
    int64_t place;
};

Test(sort, is_sorted_stable_and_loses_nothing)
{
    for (uint64_t seed = 0; seed < 200; seed++) {
        struct random random = {seed};
        size_t count = (size_t)random_between(&random, 0, 700);
        int64_t disorder = random_between(&random, 1, 1000);
        struct item *items = memory_new(count, sizeof *items);
        int64_t *keys = memory_new(count, sizeof *keys);
        for (size_t i = 0; i < count; i++) {
            keys[i] = (int64_t)(i % 300) / 3 + random_between(&random, 0, disorder) / 50;
            items[i] = (struct item){keys[i], (int64_t)i};
        }
        sort_items(items, count, sizeof *items, sort_by_leading_int64, NULL);
        bool right = true;
        for (size_t i = 0; i < count; i++) {
            right &= keys[items[i].place] == items[i].key &&
                     (i == 0 || items[i - 1].key < items[i].key ||
                      (items[i - 1].key == items[i].key && items[i - 1].place < items[i].place));
        }
        cr_assert(right, "seed %d", (int)seed);
        free(items);
        free(keys);
    }
}

Test(map, keeps_every_key_as_it_grows)
{
    struct map map = {0};
    cr_assert_eq(map_get(&map, 0), NO_INDEX);
    for (uint32_t i = 0; i < 5000; i++) {
        map_put(&map, (uint64_t)i << 40, i);
    }
    uint32_t found = 0;
    for (uint32_t i = 0; i < 5000; i++) {
        found += map_get_or_put(&map, (uint64_t)i << 40, 9999) == i;
    }
    cr_assert_eq(found, 5000);
    cr_assert_eq(map_get(&map, 1), NO_INDEX);
    map_free(&map);
}

Test(intern, takes_text_from_its_own_pool)
{
    struct intern_pool pool = {0};
    char letters[601] = "";
    memset(letters, 'a', 600);
    uint32_t id = intern(&pool, text_of(letters));
    for (size_t size = 599; size > 0; size--) {
        id = intern(&pool, text_skip(intern_text(&pool, id), 1));
        cr_assert(text_equals(intern_text(&pool, id), (struct text){letters, size}));
    }
    cr_assert_eq(intern(&pool, text_of(letters)), 1);
    cr_assert_eq(intern_find(&pool, text_of("b")), NO_INDEX);
    intern_free(&pool);
}

static bool maps_spill_file(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    cr_assert_not_null(maps);
    bool found = false;
    for (char line[1024]; fgets(line, sizeof line, maps);) {
        found |= strstr(line, "/spill-") != NULL;
    }
    fclose(maps);
    return found;
}

Test(bulk, an_array_moves_to_disk_past_the_budget)
{
    bulk_spill_to(scratch_folder(), 3 << 20);
    ARRAY(uint32_t) numbers = {0};
    for (uint32_t i = 0; i < 3000000; i++) {
        array_add(&numbers, i);
    }
    uint32_t intact = 0;
    for (uint32_t i = 0; i < numbers.count; i++) {
        intact += numbers.items[i] == i;
    }
    cr_assert_eq(intact, 3000000);
    cr_assert(maps_spill_file());
    array_free(&numbers);
    for (int pauses = 0; pauses < 6000 && maps_spill_file(); pauses++) {
        usleep(10000); /* Another thread releases it. */
    }
    cr_assert_not(maps_spill_file());
}
