/* Settles what an Ascend trace says only through the names of its processes and tracks: devices,
 * the exporter's own summary, communication operators, and which operator each task belongs to. */
#include "npuscope/base/sort.h"
#include "npuscope/model/warning.h"
#include "reader.h"

enum {
    MAX_GROUP_INDEX_DIGITS = 5 /* Exports of 2025-01 number the groups; later ones name them. */
};

struct track_facts {
    enum role role;       /* For its slices that have none yet. */
    uint32_t plane;       /* Of a plane track. */
    uint32_t group_track; /* The same. */
    uint32_t group;       /* Of a group track, as string ids. */
    uint32_t group_hash;
    uint32_t first_start; /* Its operators among the sorted starts. */
    uint32_t start_count;
};

struct keyed {
    int64_t key;
    uint32_t owner;
    uint32_t index;
};

static int order_keyed(const void *a, const void *b, const void *context)
{
    const struct keyed *x = a;
    const struct keyed *y = b;
    (void)context;
    return x->owner != y->owner ? COMPARE(x->owner, y->owner) : COMPARE(x->key, y->key);
}

/* pid = os_pid << 10 | sort_index << 5 | device, from 2024-04 on. */
static uint32_t packed_device(const struct capture *capture, const struct process *process)
{
    uint64_t pid;
    return number_parse_unsigned(capture_text(capture, process->pid), &pid) &&
                   (int64_t)(pid >> 5 & 31) == process->sort_index
               ? pid & 31
               : NO_INDEX;
}

static void describe_group(struct capture *capture, struct text name, struct track_facts *facts)
{
    facts->role = ROLE_COLLECTIVE;
    if (text_starts_with(name, "Group ")) {
        name.size -= strlen("Communication");
        facts->group = store_intern(capture->store, text_trim(text_skip(name, strlen("Group "))));
        struct text group = capture_text(capture, facts->group);
        uint64_t index;
        if (group.size > MAX_GROUP_INDEX_DIGITS || !number_parse_unsigned(group, &index)) {
            facts->group_hash = collective_group_hash(capture->store, group);
        }
    }
}

static struct track_facts describe_track(struct capture *capture, struct track *track,
                                         bool has_plane_tasks)
{
    const struct process *process = &capture->processes.items[track->process];
    struct text process_name = capture_text(capture, process->name);
    struct text name = capture_text(capture, track->name);
    struct track_facts facts = {.role = ROLE_OTHER, .group_track = NO_INDEX};
    uint64_t plane;
    if (text_is(process_name, "Ascend Hardware")) {
        facts.role = text_starts_with(name, "Stream") ? ROLE_DEVICE_MARK : ROLE_OTHER;
    } else if (text_is(process_name, "Overlap Analysis")) {
        facts.role = ROLE_SUMMARY;
    } else if (text_is(process_name, "MindSpore")) {
        facts.role = ROLE_OPERATOR;
        return facts;
    } else if (!text_is(process_name, "HCCL") && !text_is(process_name, "Communication")) {
        return facts;
    } else if (text_ends_with(name, "Communication")) {
        describe_group(capture, name, &facts);
    } else if (text_is(name, "Communication Kernel") || (name.size == 0 && !has_plane_tasks)) {
        facts.role = ROLE_COLLECTIVE; /* In 2023, those of all groups share a track. */
    } else if (text_starts_with(name, "Plane ") || name.size == 0) {
        facts.role = ROLE_PLANE_TASK;
        struct text number =
            name.size ? text_skip(name, strlen("Plane ")) : capture_text(capture, track->tid);
        facts.plane = number_parse_unsigned(number, &plane) ? (uint32_t)plane : NO_INDEX;
    } else {
        facts.role = ROLE_TASK; /* A slice with a connection id is an operator even so. */
    }
    track->device = packed_device(capture, process);
    return facts;
}

/* A plane belongs to the group whose track has the nearest lower tid. In 2023 the one track of
 * operators names no group, and comes after its planes. */
static void assign_planes(const struct capture *capture, struct track_facts *facts)
{
    ARRAY(struct keyed) tracks = {0};
    for (uint32_t i = 0; i < capture->tracks.count; i++) {
        const struct track *track = &capture->tracks.items[i];
        int64_t tid;
        if ((facts[i].role == ROLE_COLLECTIVE || facts[i].role == ROLE_PLANE_TASK) &&
            number_parse_integer(capture_text(capture, track->tid), &tid)) {
            array_add(&tracks, (struct keyed){tid, track->process, i});
        }
    }
    sort_items(tracks.items, tracks.count, sizeof *tracks.items, order_keyed, NULL);
    for (size_t i = 0; i < tracks.count; i++) {
        const struct keyed *track = &tracks.items[i];
        if (facts[track->index].role == ROLE_COLLECTIVE) {
            facts[track->index].group_track = track->index;
        } else if (i > 0 && track[-1].owner == track->owner) {
            facts[track->index].group_track = facts[track[-1].index].group_track;
        }
    }
    for (size_t i = tracks.count; i-- > 1;) {
        const struct keyed *track = &tracks.items[i];
        uint32_t later = facts[track->index].group_track;
        uint32_t *earlier = &facts[track[-1].index].group_track;
        if (*earlier == NO_INDEX && track[-1].owner == track->owner && later != NO_INDEX &&
            facts[later].group == 0) {
            *earlier = later;
        }
    }
    array_free(&tracks);
}

static void assign_roles(struct capture *capture, const struct track_facts *facts)
{
    for (size_t id = 0; id < capture->slices.count; id++) {
        struct slice *slice = &capture->slices.items[id];
        enum role role = facts[slice->track].role;
        if (role == ROLE_TASK) {
            role = capture->keys.items[id] == NO_VALUE ? ROLE_OTHER : ROLE_COLLECTIVE;
        }
        if (role == ROLE_OPERATOR && (slice->category || slice->role == ROLE_MARK)) {
            continue;
        }
        if (role != ROLE_OTHER && !slice->is_instant &&
            (slice->role == ROLE_OTHER || slice->role == ROLE_MARK)) {
            slice->role = role;
        }
    }
}

static void add_collectives(struct reader *reader, const struct track_facts *facts)
{
    struct capture *capture = reader->capture;
    size_t noted = 0;
    for (uint32_t id = 0; id < capture->slices.count; id++) {
        const struct slice *slice = &capture->slices.items[id];
        if (slice->role != ROLE_COLLECTIVE) {
            continue;
        }
        while (noted < reader->collectives.count && reader->collectives.items[noted].slice < id) {
            noted++;
        }
        bool known =
            noted < reader->collectives.count && reader->collectives.items[noted].slice == id;
        struct collective collective =
            known ? reader->collectives.items[noted] : collective_unknown();
        collective.slice = id;
        collective.start_ns = slice->start_ns;
        collective.duration_ns = slice->duration_ns;
        collective.name = slice->name;
        collective.device = capture->tracks.items[slice->track].device;
        collective.group = facts[slice->track].group;
        collective.group_hash = facts[slice->track].group_hash;
        array_add(&capture->collectives, collective);
    }
}

/* The operators by group track, then start. */
static struct keyed *index_starts(const struct capture *capture, struct track_facts *facts)
{
    size_t count = capture->collectives.count;
    struct keyed *starts = bulk_new(count, sizeof *starts);
    for (uint32_t i = 0; i < count; i++) {
        const struct slice *slice = &capture->slices.items[capture->collectives.items[i].slice];
        starts[i] = (struct keyed){slice->start_ns, slice->track, i};
    }
    sort_items(starts, count, sizeof *starts, order_keyed, NULL);
    for (uint32_t i = (uint32_t)count; i-- > 0;) {
        facts[starts[i].owner].first_start = i;
        facts[starts[i].owner].start_count++;
    }
    return starts;
}

/* A task belongs to the last operator of its group that has started, or else to the first. */
static void add_tasks(struct reader *reader, struct track_facts *facts)
{
    struct capture *capture = reader->capture;
    struct keyed *starts = index_starts(capture, facts);
    size_t kept = 0;
    int64_t orphans = 0;
    for (size_t i = 0; i < reader->tasks.count; i++) {
        struct collective_task task = reader->tasks.items[i];
        const struct slice *slice =
            task.collective == NO_INDEX ? NULL : &capture->slices.items[task.collective];
        if (!slice || slice->role != ROLE_PLANE_TASK) {
            continue;
        }
        uint32_t group_track = facts[slice->track].group_track;
        if (group_track == NO_INDEX || facts[group_track].start_count == 0) {
            orphans++;
            continue;
        }
        const struct keyed *own = starts + facts[group_track].first_start;
        size_t started =
            sort_count_below(own, facts[group_track].start_count, sizeof *own, slice->start_ns + 1);
        task.collective = own[started ? started - 1 : 0].index;
        task.start_ns = slice->start_ns;
        task.plane = facts[slice->track].plane;
        task.kind = collective_task_kind(capture_text(capture, slice->name));
        reader->tasks.items[kept++] = task;
    }
    bulk_free(starts);
    if (kept > 0) {
        array_adopt(&capture->collective_tasks, reader->tasks.items, kept);
        reader->tasks.capacity = 0;
    }
    warning_add(capture->store, WARNING_ORPHAN_TASK, orphans, reader->file, NO_VALUE,
                "Communication tasks with no operator in their group are shown, but not analysed.");
}

void ascend_settle(struct reader *reader)
{
    struct capture *capture = reader->capture;
    struct track_facts *facts = bulk_new(capture->tracks.count, sizeof *facts);
    bool *has_plane_tasks = bulk_new(capture->tracks.count, sizeof *has_plane_tasks);
    for (size_t i = 0; i < reader->tasks.count; i++) {
        uint32_t slice = reader->tasks.items[i].collective;
        if (slice != NO_INDEX) {
            has_plane_tasks[capture->slices.items[slice].track] = true;
        }
    }
    for (size_t i = 0; i < capture->tracks.count; i++) {
        facts[i] = describe_track(capture, &capture->tracks.items[i], has_plane_tasks[i]);
    }
    bulk_free(has_plane_tasks);
    assign_planes(capture, facts);
    assign_roles(capture, facts);
    add_collectives(reader, facts);
    add_tasks(reader, facts);
    bulk_free(facts);

    for (size_t i = 0; i < capture->kernels.count; i++) {
        struct kernel *kernel = &capture->kernels.items[i];
        kernel->device = capture->tracks.items[capture->slices.items[kernel->slice].track].device;
    }
}
