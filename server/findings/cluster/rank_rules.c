/* rank_rules.c - a rank that is slower than its stage. */
#include "advice.h"
#include "affected.h"
#include "fix.h"
#include "npuscope/analysis/idle.h"
#include "npuscope/analysis/structure.h"
#include "rules.h"

/* One kernel with this much of a rank's excess, and far slower than the rest, is the cause. */
#define DOMINANT_KERNEL_SHARE 0.6
#define DOMINANT_KERNEL_FACTOR 1.5

enum {
    MAX_RANKS_WITH_OWN_STALL = 2
};

static int64_t impact_of(const struct cluster_rank *rank)
{
    return number_add(rank->is_slow_to_compute ? rank->excess_computing_ns : 0,
                      rank->is_slow_to_launch ? rank->excess_free_ns : 0);
}

static const struct cluster_blame *find_blame(const struct cluster *cluster, uint32_t capture,
                                              enum blame_cause cause)
{
    for (size_t i = 0; i < cluster->blames.count; i++) {
        const struct cluster_blame *blame = &cluster->blames.items[i];
        if (blame->capture == capture && blame->cause == cause) {
            return blame;
        }
    }
    return NULL;
}

/* A sound rank of its stage whose kernels are known; or NULL. */
static const struct capture *peer_of(const struct cluster *cluster, uint32_t capture)
{
    for (uint32_t i = 0; i < cluster->ranks.count; i++) {
        const struct cluster_rank *rank = &cluster->ranks.items[i];
        const struct capture *peer = run_capture(cluster->run, i);
        if (rank->stage == cluster->ranks.items[capture].stage && !rank->is_slow_to_compute &&
            peer && peer->kernels.count > 0 && rank->steps == cluster->ranks.items[capture].steps) {
            return peer;
        }
    }
    return NULL;
}

static void sum_categories(const struct capture *capture, double *times_ns)
{
    size_t count = 0;
    const struct category_total *totals =
        capture ? store_rows(capture->store, &category_total_table, &count) : NULL;
    for (size_t i = 0; i < count; i++) {
        times_ns[totals[i].category] = (double)totals[i].kernel_ns;
    }
}

/* A slow device is slow in its matmuls too. If they keep pace, this is the category that does not;
 * else CATEGORY_NONE. */
static enum category say_uneven_category(const struct cluster *cluster, struct finding *finding,
                                         uint32_t capture, double slowness)
{
    double own_ns[CATEGORY_COUNT] = {0};
    double peer_ns[CATEGORY_COUNT] = {0};
    sum_categories(run_capture(cluster->run, capture), own_ns);
    sum_categories(peer_of(cluster, capture), peer_ns);
    enum category most = CATEGORY_MATMUL;
    for (enum category category = CATEGORY_MATMUL; category < CATEGORY_COUNT; category++) {
        if (category != CATEGORY_COMMUNICATION &&
            own_ns[category] - peer_ns[category] > own_ns[most] - peer_ns[most]) {
            most = category;
        }
    }
    double matmul_ratio =
        peer_ns[CATEGORY_MATMUL] > 0 ? own_ns[CATEGORY_MATMUL] / peer_ns[CATEGORY_MATMUL] : 0;
    if (most == CATEGORY_MATMUL || matmul_ratio == 0 || matmul_ratio - 1 > slowness / 2) {
        return CATEGORY_NONE;
    }
    finding_set_text(finding, "category", category_names[most]);
    finding_set_duration(finding, "own", (int64_t)own_ns[most]);
    finding_set_duration(finding, "peer", (int64_t)peer_ns[most]);
    finding_say(
        finding, FINDING_DETAIL,
        "Its matmuls keep pace, but its {category} kernels take {own} against a peer's {peer}.",
        "它的矩阵乘并不慢，但 {category} 类 Kernel 耗时 {own}，而其他 Rank 只需 {peer}。");
    return most;
}

static void say_kernels(const struct cluster_rules *rules, struct finding *finding,
                        uint32_t capture)
{
    const struct cluster_rank *rank = &rules->cluster.ranks.items[capture];
    double slowness =
        (double)rank->excess_computing_ns / (double)number_max(rank->peer_computing_ns, 1);
    bool is_one_kernel = false;
    rules_claim(rules, finding, capture, ACCOUNT_COMPUTING);
    finding_set_duration(finding, "excess", rank->excess_computing_ns);
    finding_set_percent(finding, "slowness", slowness);
    finding_say(finding, FINDING_DETAIL,
                "Its kernels ran for {excess} ({slowness}) longer than those of the other ranks of "
                "its stage.",
                "它的 Kernel 比同一 Stage 的其他 Rank 多运行了 {excess}（{slowness}）。");
    if (rank->kernel_count > 0) {
        const struct cluster_kernel *kernel = &rules->cluster.kernels.items[rank->first_kernel];
        is_one_kernel = (double)kernel->excess_ns >=
                            DOMINANT_KERNEL_SHARE * (double)rank->excess_computing_ns &&
                        !(kernel->ratio - 1 < DOMINANT_KERNEL_FACTOR * slowness);
        finding_set_text(finding, "kernel", store_string(rules->cluster.run->store, kernel->name));
        finding_set_duration(finding, "excess", kernel->excess_ns);
        finding_say(finding, FINDING_DETAIL, "The largest part, {excess}, is in {kernel}.",
                    "其中最大的一部分（{excess}）来自 {kernel}。");
        affected_show_slice(finding, capture, kernel->slice, "The longest {kernel} on {worst}",
                            "{worst} 上耗时最长的 {kernel}");
    }
    enum category category = rank->kernel_count > 0
                                 ? say_uneven_category(&rules->cluster, finding, capture, slowness)
                                 : CATEGORY_NONE;
    bool has_own_remedy = category == CATEGORY_EMBEDDING || category == CATEGORY_ATTENTION ||
                          category == CATEGORY_MOE;
    advice_give(finding, capture, FINDING_SLOW_RANK,
                has_own_remedy                               ? category_names[category]
                : is_one_kernel || category != CATEGORY_NONE ? "work"
                                                             : "device");
}

/* The cause at the end of its chain of blame, else the one that kept it idle longest. */
static enum idle_cause idle_cause_of(const struct cluster *cluster, uint32_t capture)
{
    const struct cluster_blame *blame = find_blame(cluster, capture, BLAME_HOST);
    struct idle_step total = idle_total(run_capture(cluster->run, capture));
    struct text named = store_text(cluster->run->store, blame ? blame->idle_cause : 0);
    enum idle_cause longest = IDLE_UNKNOWN;
    for (enum idle_cause cause = 0; cause < IDLE_CAUSE_COUNT; cause++) {
        if (text_is(named, idle_cause_names[cause])) {
            return cause;
        }
        longest = total.cause_ns[cause] > total.cause_ns[longest] ? cause : longest;
    }
    return longest;
}

static void say_idle_time(const struct cluster_rules *rules, struct finding *finding,
                          uint32_t capture)
{
    enum idle_cause cause = idle_cause_of(&rules->cluster, capture);
    rules_claim(rules, finding, capture, ACCOUNT_IDLE);
    json_write_string(&finding->subject, "idle_cause", idle_cause_names[cause]);
    finding_set_duration(finding, "excess", rules->cluster.ranks.items[capture].excess_free_ns);
    finding_say(finding, FINDING_DETAIL,
                "Its device sat idle for {excess} longer than the others of its stage.",
                "它的设备比同一 Stage 的其他 Rank 多空闲了 {excess}。");
    idle_rules_explain(finding, capture, cause);
}

/* The group in which others waited for the rank longest. */
static const struct cluster_group *most_delayed_group(const struct cluster *cluster,
                                                      uint32_t capture)
{
    const struct cluster_rank *rank = &cluster->ranks.items[capture];
    int64_t *delays_ns = bulk_new(cluster->groups.count, sizeof *delays_ns);
    uint32_t most = 0;
    for (size_t i = rank->first_member; i < rank->first_member + rank->member_count; i++) {
        const struct cluster_member *member = &cluster->members.items[i];
        const struct cluster_collective *collective =
            &cluster->collectives.items[member->collective];
        if (member->is_late) {
            int64_t *delay_ns = &delays_ns[collective->group];
            *delay_ns = number_add(*delay_ns, collective->longest_wait_ns);
            most = *delay_ns > delays_ns[most] ? collective->group : most;
        }
    }
    bulk_free(delays_ns);
    return &cluster->groups.items[most];
}

static void say_victims(const struct cluster_rules *rules, struct finding *finding,
                        const struct cluster_blame *blame)
{
    const struct cluster *cluster = &rules->cluster;
    const struct cluster_collective *end = &cluster->collectives.items[blame->chain];
    while (cluster_chain_next(cluster, end)) {
        end = cluster_chain_next(cluster, end);
    }
    finding_set_integer(finding, "count", blame->collectives);
    finding_say(finding, FINDING_DETAIL,
                blame->collectives == 1
                    ? "The waiting of other ranks in one collective leads back to it."
                    : "The waiting of other ranks in {count} collectives leads back to it.",
                "其他 Rank 在 {count} 次通信中的等待都可追溯到它。");
    rules_show_collective(rules, finding, end);
    struct most_waiting most =
        rules_most_waiting(rules, most_delayed_group(cluster, blame->capture));
    if (most.capture != NO_INDEX && most.capture != blame->capture && most.is_for_arrivals) {
        affected_set_worst(finding, most.capture);
        finding_set_percent(finding, "share", most.wait_ratio);
        finding_say(
            finding, FINDING_DETAIL,
            "{worst} waits for {share} of its time in a group they share, but is only a victim.",
            "{worst} 在两者共同的通信域中有 {share} 的时间在等待，但它只是受害者。");
    }
    const struct cluster_member *late = &cluster->members.items[end->late_member];
    finding_set_duration(finding, "lateness", end->longest_wait_ns);
    rules_show_member(finding, late, "{worst} arrives {lateness} late",
                      "{worst} 晚到了 {lateness}");
}

static void make_like_peers(struct finding *finding, const char *target, uint32_t capture)
{
    fix_add(finding, target);
    fix_on_rank(finding, capture);
    fix_do(finding, "like_peers");
}

static void report_rank(const struct cluster_rules *rules, uint32_t capture)
{
    const struct cluster *cluster = &rules->cluster;
    const struct cluster_rank *rank = &cluster->ranks.items[capture];
    bool is_computing =
        rank->is_slow_to_compute &&
        !(rank->is_slow_to_launch && rank->excess_free_ns > rank->excess_computing_ns);
    enum blame_cause cause = is_computing ? BLAME_COMPUTING : BLAME_HOST;
    struct finding *finding = finding_add(rules->findings, FINDING_SLOW_RANK, impact_of(rank));
    if (rules->findings->ledger.stalls_ns > 0) {
        finding->severity =
            SEVERITY_MEDIUM; /* Beside a stall, any share of the time looks small. */
    }
    json_write_index(&finding->subject, "rank", rank->rank);
    json_write_string(&finding->subject, "capture",
                      store_string(cluster->run->store, cluster->run->captures.items[capture].id));
    json_write_string(&finding->subject, "cause", blame_cause_names[cause]);
    affected_set_worst(finding, capture);
    if (is_computing) {
        finding_say(finding, FINDING_TITLE, "{worst} computes more slowly and holds the others up",
                    "{worst} 计算偏慢，拖慢了其他 Rank");
    } else if (!idle_cause_is_host(idle_cause_of(cluster, capture))) {
        finding_say(finding, FINDING_TITLE, "{worst} is idle for longer and holds the others up",
                    "{worst} 空闲时间更长，拖慢了其他 Rank");
    } else {
        finding_say(finding, FINDING_TITLE, "{worst} waits for its host and holds the others up",
                    "{worst} 在等待 Host，拖慢了其他 Rank");
    }
    if (rank->is_slow_to_compute) {
        say_kernels(rules, finding, capture);
        make_like_peers(finding, "kernels", capture);
    }
    if (rank->is_slow_to_launch) {
        say_idle_time(rules, finding, capture);
        make_like_peers(finding, "host", capture);
        finding->fix.is_for_rare_events = !is_computing;
    }
    if (rank->straggler_votes > 0) {
        finding_set_integer(finding, "votes", rank->straggler_votes);
        finding_say(finding, FINDING_DETAIL,
                    "Collectives to which it came later than chance explains: {votes}.",
                    "它在 {votes} 次集合通信中显著晚于其他 Rank 到达。");
    }
    const struct cluster_blame *blame = find_blame(cluster, capture, cause);
    if (blame) {
        say_victims(rules, finding, blame);
    }
    struct evidence steps = evidence_of(EVIDENCE_STEP, NO_INDEX);
    finding_add_evidence(finding, &steps, "The step times of all ranks", "各 Rank 的 Step 耗时");
}

/* A stall that strikes rank after rank, as garbage collection does, is the program's and no rank's.
 * The rules for idle time make one finding of it. */
static void drop_shared_stalls(const struct cluster *cluster, candidate_list *slow)
{
    size_t counts[IDLE_CAUSE_COUNT + 1] = {0};
    uint8_t *causes = bulk_new(slow->count, sizeof *causes);
    for (size_t i = 0; i < slow->count; i++) {
        uint32_t capture = slow->items[i].row;
        causes[i] = cluster->ranks.items[capture].is_slow_to_compute
                        ? IDLE_CAUSE_COUNT
                        : idle_cause_of(cluster, capture);
        counts[causes[i]]++;
    }
    size_t kept = 0;
    for (size_t i = 0; i < slow->count; i++) {
        if (causes[i] >= IDLE_UNKNOWN || causes[i] == IDLE_HOST ||
            counts[causes[i]] <= MAX_RANKS_WITH_OWN_STALL) {
            slow->items[kept++] = slow->items[i];
        }
    }
    slow->count = kept;
    bulk_free(causes);
}

void rule_slow_rank(struct findings *findings)
{
    const struct cluster_rules *rules = cluster_rules_new(findings);
    const struct cluster *cluster = &rules->cluster;
    candidate_list slow = {0};
    for (uint32_t i = 0; i < cluster->ranks.count; i++) {
        const struct cluster_rank *rank = &cluster->ranks.items[i];
        /* Uneven experts have a finding of their own. */
        bool is_explained =
            ledger_claimed(&findings->ledger, i, ACCOUNT_COMPUTING).ns > impact_of(rank) / 2;
        if (is_explained || !rules_is_costly(rules, impact_of(rank))) {
            continue;
        }
        /* Of the windows of one rank, the worst speaks for all. */
        struct candidate *last = slow.count > 0 ? array_last(&slow) : NULL;
        if (!last || rank->rank == NO_INDEX || cluster->ranks.items[last->row].rank != rank->rank) {
            array_add(&slow, (struct candidate){impact_of(rank), i});
        } else if (impact_of(rank) > last->weight) {
            *last = (struct candidate){impact_of(rank), i};
        }
    }
    drop_shared_stalls(cluster, &slow);
    for (size_t i = 0, count = rules_rank_candidates(&slow); i < count; i++) {
        report_rank(rules, slow.items[i].row);
    }
    array_free(&slow);
}
