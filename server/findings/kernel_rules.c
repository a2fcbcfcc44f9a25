/* Rules about kernels: launches that leave cores idle, and what the dumps about kernels show. Each
 * code gives one finding, about its worst case, however many launches were profiled. */
#include <math.h>

#include "affected.h"
#include "finding_rules.h"
#include "npuscope/artifact/kernel.h"

#define POOR_EFFICIENCY 0.8
#define UNEVEN_FROM 1.2
/* A shorter launch is mostly start-up, which more cores do not shorten. */
#define MIN_LAUNCH_US 50.0
#define LARGE_LOSS_SHARE 0.25

static int64_t nanoseconds_of(double us)
{
    return us > 0 ? (int64_t)fmin(us * 1000, (double)MAX_TIME_NS) : 0;
}

static void advise_on_block_dim(struct finding *finding, const struct occupancy *occupancy,
                                uint32_t block_dim)
{
    finding_set_integer(finding, "blocks", block_dim);
    finding_set_integer(finding, "cores", occupancy->cores);
    finding_set_integer(finding, "idle", occupancy->cores - occupancy->tail);
    if (occupancy->verdict == FILL_TAIL) {
        finding_say(finding, FINDING_DETAIL,
                    "{name} runs {blocks} blocks on {cores} cores, so {idle} cores have nothing to "
                    "do in its last wave.",
                    "{name} 在 {cores} 个核上运行 {blocks} 个 block，最后一轮有 {idle} 个核空闲。");
    } else {
        finding_say(finding, FINDING_DETAIL, "{name} uses only {blocks} of {cores} cores.",
                    "{name} 只用到了 {cores} 个核中的 {blocks} 个。");
    }
    finding_say(finding, FINDING_DETAIL,
                "{impact} is the most that spreading the work perfectly could save.",
                "即使把工作完全均摊到所有核上，最多也只能节省 {impact}。");
    finding_say(finding, FINDING_ACTION,
                "Tile the work so that the block dim is a multiple of {cores}. For a built-in "
                "operator, try a larger batch or another shape.",
                "调整 tiling，使 block dim 为 {cores} 的整数倍；对于内置算子，可尝试增大 batch "
                "或改变 shape。");
}

/* What the long, poorly spread launches of one device lose. */
struct waste {
    double slack_us;
    size_t entry_count;
    uint32_t worst;
    struct registry_fit worst_fit;
};

static struct waste waste_of_device(const struct registry *registry,
                                    const struct registry_device *device)
{
    struct waste waste = {0};
    for (uint32_t i = device->first_entry; i < device->first_entry + device->entry_count; i++) {
        const struct registry_entry *entry = &registry->entries[i];
        struct registry_fit fit = registry_fit(registry, entry, device->cores);
        if (fit.efficiency < POOR_EFFICIENCY && !entry->is_mc2 && !entry->is_lccl &&
            registry_us(entry->total_ps / entry->launches) >= MIN_LAUNCH_US) {
            waste.slack_us += fit.slack_us;
            if (waste.entry_count++ == 0 || fit.slack_us > waste.worst_fit.slack_us) {
                waste.worst = i;
                waste.worst_fit = fit;
            }
        }
    }
    return waste;
}

/* Devices work side by side, so a capture loses what its worst one does. */
static struct waste waste_of(const struct capture *capture)
{
    struct registry registry = registry_of(capture);
    struct waste worst = {0};
    for (size_t i = 0; i < registry.device_count; i++) {
        struct waste waste = waste_of_device(&registry, &registry.devices[i]);
        worst = waste.slack_us > worst.slack_us ? waste : worst;
    }
    return worst;
}

static void report_idle_cores(struct findings *findings, struct affected *affected)
{
    uint32_t index = affected->worst;
    const struct capture *capture = run_capture(findings->run, index);
    struct registry registry = registry_of(capture);
    struct waste waste = waste_of(capture);
    const struct registry_entry *entry = &registry.entries[waste.worst];
    struct occupancy occupancy = occupancy_of(registry_device_of(&registry, waste.worst)->cores,
                                              entry->unit, waste.worst_fit.block_dim, 0);
    struct finding *finding =
        affected_draft(affected, findings, FINDING_IDLE_CORES, affected->worst_amount);
    json_write_string(&finding->subject, "name", capture_string(capture, entry->name));
    finding_set_text(finding, "name", capture_string(capture, entry->name));
    finding_set_integer(finding, "count", (int64_t)waste.entry_count);
    finding_say(finding, FINDING_TITLE, "Kernels leave cores idle", "部分算子没有用满所有核");
    if (waste.entry_count > 1) {
        finding_say(finding, FINDING_DETAIL, "{count} long kernels fill the cores poorly.",
                    "有 {count} 个耗时较长的算子核利用率偏低。");
    }
    advise_on_block_dim(finding, &occupancy, waste.worst_fit.block_dim);
    struct evidence evidence = evidence_of(EVIDENCE_KERNELS, index);
    evidence.item = arena_format(&findings->arena, "%u", waste.worst);
    finding_add_evidence(finding, &evidence, "The launches of {name}", "{name} 的启动情况");
    affected_show_slice(finding, index, entry->slice, "Its longest launch", "耗时最长的一次启动");
}

void rule_idle_cores(struct findings *findings)
{
    struct affected affected = {0};
    for (uint32_t i = 0; i < findings->run->captures.count; i++) {
        const struct capture *capture = run_capture(findings->run, i);
        int64_t slack_ns = capture ? nanoseconds_of(waste_of(capture).slack_us) : 0;
        if (findings_is_worthwhile_on(findings, i, slack_ns)) {
            affected_add(&affected, i, slack_ns);
        }
    }
    if (affected.captures.count > 0) {
        report_idle_cores(findings, &affected);
    }
}

/* The side that finishes last, if its slowest core is far above its mean; else NULL. The other
 * side's imbalance costs nothing. */
static const struct op_side *uneven_side(const struct op_profile *profile)
{
    const struct op_side *cube = &profile->sides[SIDE_CUBE];
    const struct op_side *vector = &profile->sides[SIDE_VECTOR];
    const struct op_side *last = cube->max_us >= vector->max_us ? cube : vector;
    return last->rows > 1 && last->max_us >= UNEVEN_FROM * last->mean_us ? last : NULL;
}

static struct occupancy occupancy_of_profile(const struct op_profile *profile)
{
    return occupancy_of(profile->cores, profile->unit, profile->block_dim, profile->duration_us);
}

/* Each gives what one launch loses, in us: below 0 where the rule does not apply. */

static double loss_to_imbalance(const struct artifact *artifact)
{
    const struct op_profile *profile = op_profile_of(artifact);
    const struct op_side *side = profile ? uneven_side(profile) : NULL;
    return side && profile->is_mc2 != 1 && profile->is_lccl != 1 ? side->max_us - side->mean_us
                                                                 : -1;
}

static double loss_to_block_dim(const struct artifact *artifact)
{
    const struct op_profile *profile = op_profile_of(artifact);
    if (!profile || profile->is_mc2 == 1 || profile->is_lccl == 1 ||
        !(profile->duration_us >= MIN_LAUNCH_US)) {
        return -1;
    }
    struct occupancy occupancy = occupancy_of_profile(profile);
    return occupancy.verdict && occupancy.efficiency < POOR_EFFICIENCY ? occupancy.slack_us : -1;
}

static double loss_to_clock(const struct artifact *artifact)
{
    const struct op_profile *profile = op_profile_of(artifact);
    return profile && op_profile_is_throttled(profile)
               ? fmax(profile->duration_us * (1 - profile->current_mhz / profile->rated_mhz), 0)
               : -1;
}

static void explain_imbalance(struct finding *finding, const struct op_profile *profile)
{
    const struct op_side *side = uneven_side(profile);
    finding_set_duration(finding, "slowest", nanoseconds_of(side->max_us));
    finding_set_duration(finding, "mean", nanoseconds_of(side->mean_us));
    finding_set_integer(finding, "starved", side->starved);
    finding_set_integer(finding, "rows", side->rows);
    finding_say(finding, FINDING_TITLE, "The blocks of {name} share its work unevenly",
                "{name} 各 block 的工作量不均");
    finding_say(finding, FINDING_DETAIL,
                "Its slowest core takes {slowest}, against a mean of {mean}.",
                "最慢的核耗时 {slowest}，平均为 {mean}。");
    if (side->starved > 0) {
        finding_say(finding, FINDING_DETAIL, "{starved} of {rows} get next to no work.",
                    "{rows} 个核中有 {starved} 个几乎没有分到工作。");
    }
    finding_say(finding, FINDING_ACTION,
                "Split the work along a further axis, or into smaller tiles, so that every block "
                "gets the same share.",
                "请再沿一个维度切分，或减小 tile，使每个 block 分到相同的工作量。");
}

static void explain_block_dim(struct finding *finding, const struct op_profile *profile)
{
    struct occupancy occupancy = occupancy_of_profile(profile);
    finding_say(finding, FINDING_TITLE, "{name} leaves cores idle", "{name} 没有用满所有核");
    advise_on_block_dim(finding, &occupancy, profile->block_dim);
}

static void explain_clock(struct finding *finding, const struct op_profile *profile)
{
    finding_set_integer(finding, "current", llround(fmin(profile->current_mhz, 1e9)));
    finding_set_integer(finding, "rated", llround(fmin(profile->rated_mhz, 1e9)));
    finding_say(finding, FINDING_TITLE, "{name} was measured at a lowered clock",
                "测量 {name} 时芯片处于降频状态");
    finding_say(finding, FINDING_DETAIL,
                "The cores ran at {current} MHz, not their rated {rated} MHz.",
                "核频率为 {current} MHz，低于额定的 {rated} MHz。");
    finding_say(finding, FINDING_ACTION,
                "Profile again after some warm-up launches, and check power and cooling, before "
                "comparing it with another profile.",
                "与其他结果对比之前，请先预热后重新采集，并检查供电和散热。");
}

struct artifact_rule {
    enum finding_code code;
    /* For operator profiles. */
    double (*loss_us)(const struct artifact *artifact);
    void (*explain)(struct finding *finding, const struct op_profile *profile);
    /* For the other kinds. */
    enum kernel_flaw flaw;
    struct phrase parts[FINDING_PART_COUNT];
};

static const struct artifact_rule artifact_rules[] = {
    {FINDING_UNEVEN_BLOCKS, loss_to_imbalance, explain_imbalance},
    {FINDING_UNDERFILLED_LAUNCH, loss_to_block_dim, explain_block_dim},
    {FINDING_THROTTLED_LAUNCH, loss_to_clock, explain_clock},
    {FINDING_SANITIZED_KERNEL, .flaw = FLAW_SANITIZED,
     .parts = {{{"A kernel was built with sanitizer checks", "算子编译时开启了 sanitizer 检查"}},
               {{"{path} holds the checks, so its timings are not representative.",
                 "{path} 含有检查代码，其耗时不具代表性。"}},
               {{"Build it without them before measuring.",
                 "测量性能前请关闭 sanitizer 重新编译。"}}}},
    {FINDING_STALE_COMPANION, .flaw = FLAW_STALE,
     .parts = {{{"A kernel's JSON file does not match its object",
                 "算子的 JSON 文件与二进制不匹配"}},
               {{"{path} has the hash or the kernels of another build.",
                 "{path} 中的哈希或 kernel 列表来自另一次编译。"}},
               {{"Build the operator again, and deploy both files together.",
                 "请重新编译算子，并同时部署这两个文件。"}}}},
    {FINDING_INCOMPLETE_LAUNCH, .flaw = FLAW_LACKS_ARGUMENTS,
     .parts = {{{"A saved launch lacks some of its arguments", "保存的启动数据缺少部分参数"}},
               {{"Files of {path} are missing or of the wrong size, so it cannot be replayed.",
                 "{path} 中有文件缺失或大小不符，无法重放。"}},
               {{"Copy the whole folder again.", "请重新完整复制该目录。"}}}},
};

static void report_artifact(struct findings *findings, const struct artifact_rule *rule,
                            const struct artifact *artifact, double loss_us, int64_t count)
{
    const struct op_profile *profile = op_profile_of(artifact);
    struct finding *finding = finding_add(findings, rule->code, nanoseconds_of(loss_us));
    json_write_string(&finding->subject, "artifact", artifact->id);
    finding_set_text(finding, "path", artifact->path);
    finding->severity = SEVERITY_LOW;
    if (rule->explain) {
        /* The launch was measured alone, so the job's time says nothing about it. */
        finding->severity =
            loss_us >= LARGE_LOSS_SHARE * profile->duration_us ? SEVERITY_MEDIUM : SEVERITY_LOW;
        json_write_string(&finding->subject, "name",
                          capture_string(artifact->capture, profile->name));
        finding_set_text(finding, "name", capture_string(artifact->capture, profile->name));
        rule->explain(finding, profile);
    }
    for (enum finding_part part = 0; !rule->explain && part < FINDING_PART_COUNT; part++) {
        finding_say_phrase(finding, part, rule->parts[part]);
    }
    if (count > 1) {
        finding_set_integer(finding, "others", count - 1);
        finding_say(finding, FINDING_DETAIL, "The same holds for {others} more in this upload.",
                    "本次上传中另有 {others} 处存在同样的问题。");
    }
    struct evidence evidence = evidence_of(EVIDENCE_ARTIFACT, (uint32_t)artifact->index);
    finding_add_evidence(finding, &evidence, profile ? "The profile of {name}" : "{path}",
                         profile ? "{name} 的算子性能数据" : "{path}");
}

static void check_artifacts(struct findings *findings, const struct artifact_rule *rule)
{
    struct artifact worst = {0};
    double worst_us = -1;
    int64_t count = 0;
    for (size_t place = 0; place < findings->run->artifact_count; place++) {
        struct artifact artifact;
        struct error ignored;
        if (!artifact_open(findings->run, place, &artifact, &ignored)) {
            continue;
        }
        double loss_us = rule->loss_us                                   ? rule->loss_us(&artifact)
                         : kernel_artifact_flaw(&artifact) == rule->flaw ? 0
                                                                         : -1;
        count += loss_us >= 0;
        if (loss_us > worst_us) {
            worst = artifact;
            worst_us = loss_us;
        }
    }
    if (worst_us >= 0) {
        report_artifact(findings, rule, &worst, worst_us, count);
    }
}

void rule_kernel_artifacts(struct findings *findings)
{
    for (size_t i = 0; i < COUNT_OF(artifact_rules); i++) {
        check_artifacts(findings, &artifact_rules[i]);
    }
}
