#include "base/number.h"
#include "tests/support/grid.h"
#include "tests/support/job.h"
#include "tests/support/random_trace.h"

static const char *collective(const char *name, int group_size, const char *more) {
  return text_of("\"Collective name\": \"%s\", \"Process Group Name\": \"0\", \"Group size\": %d, "
                 "\"In msg nelems\": 250000, \"dtype\": \"Float\"%s",
                 name, group_size, more);
}

static void add_nccl(double start, double end, const char *args) {
  add_kernel("ncclDevKernel_Generic", start - 5, 20, start, end - start, args);
}

static void end_rank(int rank) {
  end_trace(text_of("rank%d.json", rank));
}

static void expect_waits(const char *rows) {
  expect_text(OUTPUT("tracecsv ranks . --columns rank,comm_wait_us,straggler_pct | tail -n +2"), rows);
}

Test(ranks, a_trace_that_starts_and_ends_a_step_later_is_matched_by_time) {
  for (int rank = 0; rank < 2; rank++) {
    begin_rank(rank, 2);
    for (int step = 1 + rank; step <= 4 + rank; step++)
      add_nccl(1000 * step + (rank ? 100 * step : 0), 1000 * step + 600, collective("allreduce", 2, ""));
    end_rank(rank);
  }
  expect_waits("0,900.000,0.00\n1,0.000,100.00\n");
  expect_code(run("tracecsv ranks ."), 0, "2 of the ranks' 8 collectives have no partner");
  expect_code(run("tracecsv ranks ."), 0, "rank 1 is the straggler");
}

Test(ranks, numbered_collectives_need_no_common_clock) {
  for (int rank = 0; rank < 2; rank++) {
    begin_rank(rank, 2);
    for (int number = 10 + rank; number < 13 + rank; number++) {
      double end = 7e6 * rank + 1000 * number;
      add_nccl(end - 10 * number - 40 * rank, end,
               collective("allreduce", 2, text_of(", \"Seq\": %d", number)));
    }
    end_rank(rank);
  }
  expect_waits("0,0.000,100.00\n1,80.000,0.00\n");
}

Test(ranks, a_machine_whose_clock_is_off_is_aligned) {
  for (int rank = 0; rank < 4; rank++) {
    begin_rank(rank, 4);
    for (int step = 1; step <= 3; step++) {
      double end = 10000 * step + (rank < 2 ? 0 : 3000);
      add_nccl(end - (rank == 3 ? 100 : 600), end, collective("allreduce", 4, ""));
    }
    end_rank(rank);
  }
  expect_waits("0,1500.000,0.00\n1,1500.000,0.00\n2,1500.000,0.00\n3,0.000,100.00\n");
  expect_code(run("tracecsv ranks ."), 0, "clocks differ by up to 3.000 ms");
}

Test(ranks, groups_that_the_trace_does_not_name_are_kept_apart) {
  for (int rank = 0; rank < 4; rank++) {
    begin_rank(rank, 4);
    add_nccl(100, rank < 2 ? 200 : 500, "");
    end_rank(rank);
  }
  expect_waits("0,0.000,\n1,0.000,\n2,0.000,\n3,0.000,\n");
}

Test(ranks, a_root_that_leaves_early_is_not_blamed_but_a_late_receiver_is) {
  const double spans[3][2] = {{110, 125}, {100, 1015}, {1000, 1016}};
  for (int rank = 0; rank < 3; rank++) {
    begin_rank(rank, 3);
    add_nccl(spans[rank][0], spans[rank][1], collective("broadcast", 3, ", \"Seq\": 1"));
    end_rank(rank);
  }
  expect_waits("0,,\n1,900.000,0.00\n2,0.000,100.00\n");
}

Test(ranks, a_send_blames_nobody_unless_it_is_part_of_an_all_to_all) {
  const char *labels[][2] = {{"nccl:coalesced", "0,,\n1,,\n"},
                             {"nccl:all_to_all", "0,0.000,100.00\n1,400.000,0.00\n"}};
  for (size_t i = 0; i < COUNT_OF(labels); i++) {
    for (int rank = 0; rank < 2; rank++) {
      begin_rank(rank, 2);
      add_span("user_annotation", labels[i][0], 1, 0, 20, "");
      add_kernel("ncclDevKernel_SendRecv", 5, 20, rank ? 30 : 430, rank ? 420 : 20, "");
      end_rank(rank);
    }
    expect_waits(labels[i][1]);
  }
}

Test(ranks, an_even_share_or_two_ranks_of_many_name_no_straggler) {
  for (int is_even = 0; is_even < 2; is_even++) {
    for (int rank = 0; rank < 2; rank++) {
      begin_rank(rank, is_even ? 2 : 64);
      add_nccl(rank ? 160 : 100, 200, collective("allreduce", 2, ""));
      add_nccl(!rank && is_even ? 1140 : 1100, 1200, collective("allreduce", 2, ""));
      end_rank(rank);
    }
    expect_waits(is_even ? "0,60.000,40.00\n1,40.000,60.00\n" : "0,60.000,0.00\n1,0.000,100.00\n");
    cr_expect_null(strstr(run("tracecsv ranks .").err, "is the straggler"));
  }
}

Test(ranks, bus_bandwidth_is_that_of_nccl_tests) {
  const char *names[] = {"allreduce", "_allgather_base", "_reduce_scatter_base", "broadcast"};
  begin_rank(0, 8);
  for (size_t i = 0; i < COUNT_OF(names); i++)
    add_nccl(1000 * (double)i + 100, 1000 * (double)i + 110, collective(names[i], 8, ""));
  end_rank(0);
  expect_text(OUTPUT("tracecsv ranks . --by collective --columns name,bytes,gb_per_s,bus_gb_per_s"),
              "name,bytes,gb_per_s,bus_gb_per_s\n_allgather_base,1000000,100.000,87.500\n"
              "_reduce_scatter_base,1000000,100.000,87.500\nallreduce,1000000,100.000,175.000\n"
              "broadcast,1000000,100.000,100.000\n");
}

// Rank 0 computes until 300 us, and then waits for two buckets at once. Rank 1 arrives at 900 us.
Test(ranks, gloo_is_communication_and_waits_side_by_side_count_once) {
  for (int rank = 0; rank < 2; rank++) {
    double arrival = rank ? 900 : 200;
    begin_rank(rank, 2);
    add_span("user_annotation", "ProfilerStep#1", 1, 0, 1100, "");
    add_span("cpu_op", "aten::mm", 1, 0, rank ? 900 : 300, "");
    for (int bucket = 0; bucket < 2; bucket++)
      add_span("user_annotation", "gloo:all_reduce", 2 + bucket, arrival + bucket, 1000 - arrival,
               "\"Input Dims\": [[500]], \"Input type\": [\"float\"]");
    add_span("cpu_op", "aten::add_", 1, 1010, 80, "");
    end_rank(rank);
  }
  expect_text(OUTPUT("tracecsv ranks . --columns rank,comm_us,comm_wait_us,straggler_pct"),
              "rank,comm_us,comm_wait_us,straggler_pct\n0,801.000,701.000,0.00\n1,101.000,0.000,100.00\n");
  expect_text(OUTPUT("tracecsv steps . --columns rank,exposed_comm_us"),
              "rank,exposed_comm_us\n0,701.000\n1,101.000\n");
  expect_text(cell_of(OUTPUT("tracecsv ranks . --by collective"), "gloo:all_reduce", "bytes"), "2000");
}

// Collectives follow each other closely, their ends differ a little, and each rank loses some.
Test(ranks, random_jobs_give_the_waits_that_they_were_made_with) {
  enum { RANKS = 4, COUNT = 40 };
  for (uint64_t seed = 1; seed <= 10; seed++) {
    Random random = {seed};
    int64_t starts[COUNT][RANKS], ends[COUNT][RANKS], waits[RANKS] = {0}, now = 100;
    for (int i = 0; i < COUNT; i++, now += 130) {
      int64_t shortest = INT64_MAX;
      for (int rank = 0; rank < RANKS; rank++) {
        starts[i][rank] = now + (int64_t)random_below(&random, 90);
        ends[i][rank] = random_below(&random, 8) ? now + 125 + (int64_t)random_below(&random, 5) : BLANK;
        shortest = ends[i][rank] == BLANK ? shortest : min_i64(shortest, ends[i][rank] - starts[i][rank]);
      }
      for (int rank = 0; rank < RANKS; rank++)
        waits[rank] += ends[i][rank] == BLANK ? 0 : ends[i][rank] - starts[i][rank] - shortest;
    }
    for (int rank = 0; rank < RANKS; rank++) {
      begin_rank(rank, RANKS);
      for (int i = 0; i < COUNT; i++)
        if (ends[i][rank] != BLANK)
          add_nccl((double)starts[i][rank], (double)ends[i][rank], collective("allreduce", RANKS, ""));
      end_rank(rank);
    }
    Grid ranks = grid_of(OUTPUT("tracecsv ranks ."));
    for (size_t rank = 0; rank < RANKS; rank++)
      cr_expect_eq(grid_figure(&ranks, rank, "comm_wait_us"), 1000 * waits[rank], "seed %ju",
                   (uintmax_t)seed);
  }
}
