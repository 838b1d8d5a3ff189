// Compression, UTF-16 and archives.
#include "tests/support/grid.h"
#include "tests/support/shell.h"

#define SET_UP "zcat $DATA/real/streams/*.gz > t.json; "
#define TWO_RUNS \
  "mkdir -p job/a; cp $DATA/runs/base/run01* job/a/one.gz; zcat $DATA/runs/base/run02* > job/zwei-é; "

Test(threaded_packing, every_packing_gives_the_same_bytes_from_a_file_a_pipe_and_a_folder) {
  const char *packings[] = {"zstd -c t.json",
                            "xz -1c t.json",
                            "split -b 30001 --filter 'zstd -c' t.json",
                            "split -b 30001 --filter 'xz -1; head -c 8 /dev/zero' t.json",
                            "printf '\\x5a\\x2a\\x4d\\x18\\2\\0\\0\\0ab'; zstd --long=28 < t.json",
                            "head -c 999 t.json | gzip; tail -c +1000 t.json | zstd",
                            "gzip < t.json | gzip | xz -1",
                            "printf '\\xfe\\xff'; iconv -t UTF-16BE t.json",
                            "iconv -t UTF-16 t.json | gzip",
                            "tar c t.json",
                            "tar c --format=pax t.json | zstd",
                            "zip -q - t.json | cat",
                            "rm -f z.zip; zip -q0 z.zip t.json; cat z.zip",
                            "tar czf in.tgz t.json; zip -q - in.tgz | cat"};
  const char *wanted = OUTPUT(SET_UP "mkdir log; tracecsv t.json");
  for (size_t i = 0; i < COUNT_OF(packings); i++) {
    cr_expect_str_eq(OUTPUT("(%s) > log/f; tracecsv log/f", packings[i]), wanted, "%s", packings[i]);
    cr_expect_str_eq(OUTPUT("cat log/f | tracecsv --threads 3"), wanted, "piped: %s", packings[i]);
    cr_expect_str_eq(OUTPUT("tracecsv log"), wanted, "in a folder: %s", packings[i]);
  }
}

Test(packing, utf16_keeps_characters_that_straddle_its_reads) {
  OUTPUT("(echo name,calls; seq 30000 | sed 's/.*/😀é&,1/') > t.csv; tracecsv t.csv > wanted");
  OUTPUT("iconv -f UTF-8 -t UTF-16 t.csv | tracecsv | cmp - wanted");
  REFUSES("UTF-16 data is damaged", "printf '\\xff\\xfea\\0\\0\\xdcb\\0' | tracecsv");
}

Test(packing, an_archive_stands_for_its_traces) {
  const char *wanted = OUTPUT(TWO_RUNS "tracecsv job/a/one.gz job/zwei-é");
  OUTPUT(
      "echo log > job/train.log; : > job/metrics.jsonl; cp job/a/one.gz job/._one.gz; ln job/zwei-é job/hard;"
      "ln -s zwei-é job/soft; zip -q job/model.pt job/train.log; tar c job > j.tar; rm job/hard; zip -qry "
      "j.zip job;"
      "(tar cz job/a; tar cz job/zwei-é) > two.tgz");
  const char *archives[] = {"j.tar", "j.zip", "two.tgz"};
  for (size_t i = 0; i < COUNT_OF(archives); i++)
    expect_text(expect_code(run("LC_ALL=C tracecsv %s", archives[i]), 0, "2 traces"), wanted);
  REFUSES("job/rank1.json: the input is empty", ": > job/rank1.json; tar c job > j.tar; tracecsv j.tar");
  REFUSES("Excel", "zip -q book.xlsx job/train.log; tracecsv book.xlsx");
}

Test(packing, of_one_profiles_formats_the_first_is_read) {
  OUTPUT("cp $DATA/edge/backward-thread.json h.trace.json; cp $DATA/edge/graph-launch.json h.xplane.pb;"
         "cp $DATA/edge/same-name-nested.json perfetto_trace.json");
  const char *names[] = {"h.trace.json", "h.xplane.pb", "perfetto_trace.json"};
  for (int i = 0; i < 3; i++)
    expect_text(OUTPUT("tar c %s %s %s | tracecsv", names[i], names[(i + 1) % 3], names[(i + 2) % 3]),
                OUTPUT("tracecsv %s", names[i]));
}

Test(packing, a_cut_anywhere_never_passes_for_whole) {
  OUTPUT(SET_UP "seq 9000 > log; cp t.json u.json; tar -b1 -cf f0 t.json log u.json; head -c -512 f0 > f1;"
                "xz -1 < t.json > f2; zstd < f1 > f3; zip -q - t.json log u.json | head -c -300 > f4");
  for (int file = 1; file <= 4; file++)
    expect_text(
        OUTPUT("size=$(stat -c %%s f%d); for n in $(seq 512 $((size / 512 / 8 * 512 + 512)) $((size - 513))) "
               "$((size / 3)) $((size / 2 + 1)); do head -c $n f%d > cut; "
               "for way in 'tracecsv ./cut' 'cat cut | tracecsv'; do code=0; bash -c \"$way\" > out 2> err "
               "|| code=$?; "
               "[[ $code == [23] ]] && grep -q 'cut short' err || echo $n $way $code $(cat err); done; done",
               file, file),
        "");
  expect_code(run("tar c t.json u.json | head -c $(((($(stat -c %%s t.json) + 511) / 512 + 1) * 512)) | "
                  "tracecsv; exit ${PIPESTATUS[2]}"),
              3, "cut short");
}

Test(packing, damage_is_an_error) {
  const char *cases[][2] = {{"zstd -c t.json", "zstd data is damaged"},
                            {"xz -1c t.json", "xz data is damaged"},
                            {"zip -q0 z.zip t.json; cat z.zip", "CRC"},
                            {"zip -q -P secret - t.json | cat", "ncrypted|assphrase"}};
  OUTPUT(SET_UP);
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    Result result = run(
        "(%s) > f; printf 1234 | dd of=f bs=1 seek=3000 conv=notrunc status=none; tracecsv ./f", cases[i][0]);
    cr_expect(result.code == 2 && contains_any(result.err, cases[i][1]), "%s: %s", cases[i][0], result.err);
  }
}

Test(limits, endless_packings_are_refused, .timeout = 120) {
  REFUSES("limit of 8 times over",
          SET_UP "for i in $(seq 9); do gzip < t.json > u; mv u t.json; done; tracecsv t.json");
  REFUSES("limit of 1024 MiB", "echo '[]' | zstd --long=31 | tracecsv");
  REFUSES("limit of 2000 times its size", "head -c 16M /dev/zero | tr '\\0' ' ' | zstd > part; for i in "
                                          "$(seq 80); do cat part; done > f; tracecsv ./f");
}

Test(packing, the_fuzzers_seeds_hold_the_same_trace) {
  OUTPUT("tracecsv $DATA/edge/backward-thread.json > wanted; for f in $DATA/edge/packed/*; do tracecsv $f | "
         "cmp - wanted || exit; done");
}
