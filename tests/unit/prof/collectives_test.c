/* Communication and marks, from raw records. */
#include "collector.h"

TestSuite(collectives, .init = collector_start);

static void add_transfer(const char *name, int64_t ns, unsigned plane, uint64_t group)
{
    uint8_t *record = add_host_record("additional.hccl_info", 256, COMMUNICATION, ns);
    put(record, 24, 8, hash_of(name));
    put(record, 40, 8, group);
    put(record, 64, 8, plane | UINT64_C(0xFFFFFFFF) << 32);
}

/* Two master tasks in one call, and a slave in another. */
static void add_collective(int64_t ns, unsigned task, uint64_t group)
{
    add_call(NODE, "launch", "hcom_send_", ns, ns + 200);
    add_call(COMMUNICATION, "master", "hcom_send_", ns + 20, ns + 100);
    add_call(COMMUNICATION, "slave", "hcom_send_", ns + 120, ns + 180);
    add_launch("NOTIFY_WAIT", ns + 40, 1, task);
    add_transfer("Notify_Wait", ns + 40, 0, group);
    add_launch("SDMA", ns + 60, 1, task + 1);
    add_transfer("Memcpy", ns + 60, 0, group);
    add_launch("SDMA", ns + 140, 2, task);
    add_transfer("Reduce_Inline", ns + 140, 1, group);
}

Test(collectives, span_their_master_steps_and_are_numbered_by_group_and_run)
{
    uint64_t group = hash_of("tp");
    add_collective(100, 0, group);
    add_collective(400, 10, 7012);
    add_collective(700, 20, group);
    add_run(1, 10, 1000, 1100);
    add_run(1, 20, 2000, 2100);
    add_run(1, 21, 2200, 2300);
    add_run(2, 20, 1900, 2500);
    add_run(1, 20, 3000, 3100);
    struct capture *capture = collector_read();
    cr_assert_str_eq(describe(capture, ROLE_COLLECTIVE),
                     "hcom_send__012_0_1 1000+100<400, hcom_send__881_1_1 2000+300<700, "
                     "hcom_send__881_1_2 3000+100<700");
    cr_assert_str_eq(describe(capture, ROLE_PLANE_TASK),
                     "Notify_Wait 1000+100, Reduce_Inline 1900+600, Notify_Wait 2000+100, "
                     "Memcpy 2200+100, Notify_Wait 3000+100");
    const struct collective *second = &capture->collectives.items[1];
    const struct track *track = &capture->tracks.items[capture->slices.items[second->slice].track];
    cr_assert_str_eq(capture_string(capture, track->name), "Group tp Communication");
    cr_assert_str_eq(capture_string(capture, second->group_hash), "10000000000000000881");
    cr_assert_eq(capture->collective_tasks.items[1].master, MASTER_NO);
}

static void add_mark(uint64_t id, unsigned piece, const char *message)
{
    uint8_t *record = add_host_record("additional.msproftx", 256, 0, 100);
    put(record, 24, 4, 1 | piece << 16);
    put(record, 64, 8, host_count(100 * (int64_t)id));
    put(record, 80, 8, id);
    snprintf((char *)record + 100, 156, "%s", message);
}

static void add_point(uint64_t id, unsigned kind, int64_t ns)
{
    uint8_t *record = add_record("device_0/data/ts_track.data.0.slice_0", 40);
    put(record, 1, 3, 10 | 40 << 8);
    put(record, 8, 8, device_count(ns));
    put(record, 16, 8, id);
    put(record, 36, 2, kind);
}

Test(collectives, marks_join_their_pieces_and_pair_their_points)
{
    add_mark(1, 1, "ward");
    add_mark(1, 0, "for");
    add_mark(2, 0, "range");
    add_point(1, 11, 1000);
    add_point(1, 11, 1400);
    cr_assert_str_eq(describe(collector_read(), ROLE_DEVICE_MARK), "forward 1000+400<100");

    for (int64_t ns = 2000; ns < 2400; ns += 100) {
        add_point(2, 12, ns);
    }
    cr_assert_str_eq(describe(collector_read(), ROLE_DEVICE_MARK),
                     "forward 1000+0<100, forward 1400+0<100, "
                     "range 2000+100<200, range 2200+100<200");
}
