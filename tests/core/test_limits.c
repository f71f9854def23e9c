/* What Linux allows a process, read from mock files, and what MPI allows a message. */
#include <limits.h>
#include <sys/resource.h>

#include "base/cgroup.h"
#include "base/memory.h"
#include "mock_root.h"
#include "support.h"
#include "task/data.h"

static void nothing_is_limited_without_files(void **state)
{
    assert_int_equal(nc_cgroup_memory(*state), INT64_MAX);
    assert_int_equal(nc_cgroup_cores(*state), INT_MAX);
    mock_file(*state, "proc/self/cgroup", "\nno colon\n3:memory\n0::\n0::no slash");
    assert_int_equal(nc_cgroup_memory(*state), INT64_MAX);
}

static void groups_without_limits(void **state)
{
    mock_file(*state, "proc/self/cgroup", "4:memory:/\n2:cpu,cpuacct:/\n0::/\n");
    mock_file(*state, "sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
    mock_file(*state, "sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
    mock_file(*state, "sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
    mock_file(*state, "sys/fs/cgroup/memory.max", "max\n");
    mock_file(*state, "sys/fs/cgroup/cpu.max", "max 100000\n");
    assert_int_equal(nc_cgroup_memory(*state), INT64_MAX);
    assert_int_equal(nc_cgroup_cores(*state), INT_MAX);
}

/* As under Slurm: the job has the limit, and the cache is charged to a group below it. */
static void file_cache_is_free_in_version_1(void **state)
{
    mock_file(*state, "proc/self/cgroup", "5:pids:/other\n4:memory:/job/step\n");
    mock_file(*state, "sys/fs/cgroup/memory/job/memory.limit_in_bytes", "4000000000\n");
    mock_file(*state, "sys/fs/cgroup/memory/job/memory.usage_in_bytes", "3990000000\n");
    mock_file(*state, "sys/fs/cgroup/memory/job/memory.stat",
              "cache 0\ninactive_file 0\nactive_file 0\ntotal_cache 3900000000\n"
              "total_inactive_file 1000000000\ntotal_active_file 2800000000\n");
    assert_int_equal(nc_cgroup_memory(*state), 3810000000);
}

static void file_cache_is_free_in_version_2(void **state)
{
    mock_file(*state, "proc/self/cgroup", "0::/job/a:b\n");
    mock_file(*state, "sys/fs/cgroup/job/a:b/memory.max", "4000\n");
    mock_file(*state, "sys/fs/cgroup/job/a:b/memory.current", "3900\n");
    mock_file(*state, "sys/fs/cgroup/job/a:b/memory.stat",
              "file 3500\nshmem 500\ninactive_file 1000\nactive_file 2000\n");
    assert_int_equal(nc_cgroup_memory(*state), 3100);
    mock_file(*state, "sys/fs/cgroup/job/memory.max", "9000\n");
    mock_file(*state, "sys/fs/cgroup/job/memory.current", "8000\n");
    assert_int_equal(nc_cgroup_memory(*state), 1000);
}

/* As in a container, which sees the host's name for the group that is mounted at its top. */
static void quota_in_version_1(void **state)
{
    mock_file(*state, "proc/self/cgroup", "3:cpuset:/pinned\n2:cpuacct,cpu:/docker/1f\n");
    mock_file(*state, "sys/fs/cgroup/cpu/cpu.cfs_quota_us", "150000\n");
    mock_file(*state, "sys/fs/cgroup/cpu/cpu.cfs_period_us", "50000\n");
    mock_file(*state, "sys/fs/cgroup/cpu/pinned/cpu.cfs_quota_us", "50000\n");
    mock_file(*state, "sys/fs/cgroup/cpu/pinned/cpu.cfs_period_us", "50000\n");
    assert_int_equal(nc_cgroup_cores(*state), 3);
}

static void tightest_quota_is_rounded_up_in_version_2(void **state)
{
    mock_file(*state, "proc/self/cgroup", "0::/pod/box\n");
    mock_file(*state, "sys/fs/cgroup/pod/box/cpu.max", "800000 100000\n");
    assert_int_equal(nc_cgroup_cores(*state), 8);
    mock_file(*state, "sys/fs/cgroup/pod/cpu.max", "25000 10000\n");
    assert_int_equal(nc_cgroup_cores(*state), 3);
    mock_file(*state, "sys/fs/cgroup/cpu.max", "1000 100000\n");
    assert_int_equal(nc_cgroup_cores(*state), 1);
}

static void processes_divide_the_machine_and_the_group(void **state)
{
    mock_file(*state, "proc/meminfo", "MemTotal: 9000 kB\nMemAvailable:    8000 kB\n");
    assert_int_equal(nc_memory_share(*state, 4), 2000 * 1024);
    mock_file(*state, "proc/self/cgroup", "0::/\n");
    mock_file(*state, "sys/fs/cgroup/memory.max", "4000\n");
    assert_int_equal(nc_memory_share(*state, 4), 1000);
    mock_file(*state, "sys/fs/cgroup/memory.current", "4100\n");
    assert_int_equal(nc_memory_share(*state, 4), 1); /* 0 would mean no limit */
}

/* The limit leaves room for the addresses that a sanitizer reserves. */
static void limit_address_space(const void *root)
{
    const int64_t limit = INT64_C(1) << 50;
    assert_int_equal(setrlimit(RLIMIT_AS, &(struct rlimit){limit, limit}), 0);
    mock_file(root, "proc/self/status", "VmPeak:\t9 kB\nVmSize:\t2 kB\n");
    assert_int_equal(nc_memory_share(root, 1), limit / 2 - 1024);
    assert_int_equal(nc_memory_share(root, 4), limit / 2 - 1024);
}

static void each_process_has_its_own_address_space(void **state)
{
    in_child(limit_address_space, *state);
}

/* No byte of the block is read. An empty message tells the receiver of a failure. */
static void a_schur_complement_must_fit_a_message(void **state)
{
    (void)state;
    nestchol_solver *running = factored(identity(2), "workers=1");
    nc_data data;
    nc_init_data(&data, NULL, NULL);
    nc_register_data(&data, false, NULL);
    data.block.size = INT32_MAX;
    starpu_ssize_t length;
    starpu_data_pack(data.handle, NULL, &length);
    assert_int_equal(length, sizeof(size_t));
    assert_status(nc_check_message_size(data.packed), NESTCHOL_TOO_LARGE, "2 GiB");
    assert_ok(nc_check_message_size(data.packed - sizeof(size_t)));
    nc_unregister_data(&data);
    nestchol_destroy(running);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_IN_ROOT(nothing_is_limited_without_files),
        TEST_IN_ROOT(groups_without_limits),
        TEST_IN_ROOT(file_cache_is_free_in_version_1),
        TEST_IN_ROOT(file_cache_is_free_in_version_2),
        TEST_IN_ROOT(quota_in_version_1),
        TEST_IN_ROOT(tightest_quota_is_rounded_up_in_version_2),
        TEST_IN_ROOT(processes_divide_the_machine_and_the_group),
        TEST_IN_ROOT(each_process_has_its_own_address_space),
        TEST(a_schur_complement_must_fit_a_message),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
