#include "base/parallel.h"
#include "tests/support/shell.h"

#include <limits.h>

Test(parallel, the_tightest_quota_around_a_group_counts) {
  OUTPUT("mkdir -p v2/pod/job/task v1/job; echo max 100000 | tee v2/cpu.max v2/pod/job/task/cpu.max;"
         "echo 250000 100000 > v2/pod/cpu.max; echo 800000 100000 > v2/pod/job/cpu.max;"
         "echo -1 > v1/cpu.cfs_quota_us; echo 50000 > v1/job/cpu.cfs_quota_us;"
         "echo 100000 | tee v1/cpu.cfs_period_us v1/job/cpu.cfs_period_us");
  cr_expect_eq(processors_in_quota("v2", "/pod/job/task"), 3);
  cr_expect_eq(processors_in_quota("v2", "/"), UINT_MAX);
  cr_expect_eq(processors_in_quota("v2/pod", "/seen/from/the/host"), 3);
  cr_expect_eq(processors_in_quota("v1", "/job"), 1);
  cr_expect_eq(processors_in_quota("v1", "/"), UINT_MAX);
}
