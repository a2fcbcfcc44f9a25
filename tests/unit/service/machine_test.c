/* What the server makes of the kernel's lists of mounts and cgroups. */
#include "npuscope/base/memory.h"
#include "npuscope/jobs/cgroup.h"
#include "npuscope/jobs/limits.h"
#include "npuscope/jobs/mounts.h"
#include "support/scratch.h"

#define GIB (INT64_C(1) << 30)

Test(mounts, locks_on_a_network_are_trusted_only_if_every_machine_sees_them)
{
    const char *table = scratch_write(
        "mounts", text_of("/dev/sda1 / ext4 rw 0 0\n"
                          "a:/x /home nfs4 rw,vers=4.2,local_lock=none,addr=10.0.0.1 0 0\n"
                          "a:/y /no\\040lock nfs rw,vers=3,nolock,local_lock=all 0 0\n"
                          "m@tcp:/a /scratch lustre rw,localflock 0 0\n"
                          "m@tcp:/b /work lustre rw,flock 0 0\n"
                          "/dev/sdb1 /scratch/local xfs rw 0 0\n"
                          "systemd-1 /share autofs rw 0 0\n"
                          "//a/b /share cifs rw 0 0\n"));
    static const struct {
        const char *path;
        enum lock_reach locks;
    } cases[] = {
        {"/var/lib/npuscope", LOCKS_LOCAL_DISK}, {"/home/me", LOCKS_EVERY_MACHINE},
        {"/no lock/data", LOCKS_UNTRUSTED},      {"/scratch", LOCKS_UNTRUSTED},
        {"/scratch2", LOCKS_LOCAL_DISK},         {"/scratch/local/a", LOCKS_LOCAL_DISK},
        {"/work/a", LOCKS_EVERY_MACHINE},        {"/share/a", LOCKS_UNTRUSTED},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        cr_expect_eq(mounts_find(table, cases[i].path).locks, cases[i].locks, "%s", cases[i].path);
    }
}

static void assert_allowance(int64_t cores, int64_t memory_bytes)
{
    struct allowance allowance = cgroup_allowance(scratch_folder());
    cr_assert_eq(allowance.cores, cores);
    cr_assert_eq(allowance.memory_bytes, memory_bytes);
}

Test(cgroup, the_tightest_of_a_group_and_its_ancestors_counts)
{
    assert_allowance(INT64_MAX, INT64_MAX);
    scratch_write("proc/self/cgroup", text_of("0::/pod/app\n"));
    scratch_write("sys/fs/cgroup/pod/app/memory.max", text_of("max\n"));
    scratch_write("sys/fs/cgroup/pod/app/cpu.max", text_of("250000 100000\n"));
    scratch_write("sys/fs/cgroup/pod/memory.max", text_of("2147483648\n"));
    scratch_write("sys/fs/cgroup/pod/cpu.max", text_of("max 100000\n"));
    assert_allowance(3, 2 * GIB);
}

Test(cgroup, a_container_of_version_1_has_its_group_at_the_top)
{
    scratch_write("proc/self/cgroup", text_of("5:memory:/docker/1\n3:cpu,cpuacct:/docker/1\n"));
    scratch_write("sys/fs/cgroup/memory/memory.limit_in_bytes", text_of("1073741824\n"));
    scratch_write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", text_of("50000\n"));
    scratch_write("sys/fs/cgroup/cpu/cpu.cfs_period_us", text_of("100000\n"));
    assert_allowance(1, GIB);
}

Test(limits, workers_share_three_quarters_of_the_memory)
{
    static const struct {
        struct allowance allowance;
        int64_t given_workers, given_bytes, workers, bytes;
    } cases[] = {
        {{192, INT64_MAX}, 0, 0, 16, 4 * GIB}, {{2, 8 * GIB}, 0, 0, 2, 3 * GIB},
        {{64, 4 * GIB}, 0, 0, 3, GIB},         {{64, GIB}, 0, 0, 1, 768 << 20},
        {{64, 4 * GIB}, 6, 0, 6, 512 << 20},   {{64, 16 * GIB}, 0, 6 * GIB, 2, 6 * GIB},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct limits limits = {.workers = cases[i].given_workers,
                                .worker_memory_bytes = cases[i].given_bytes};
        limits_fit(&limits, cases[i].allowance);
        cr_expect_eq(limits.workers, cases[i].workers, "case %zu", i);
        cr_expect_eq(limits.worker_memory_bytes, cases[i].bytes, "case %zu", i);
    }
}
