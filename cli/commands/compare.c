// The commands that compare runs.
#include "cli/commands.h"
#include "cli/messages.h"
#include "model/results.h"
#include "render/documents.h"
#include "render/flame_graph.h"
#include "render/formats.h"
#include "render/history_chart.h"

static bool write_comparison(Output *output, Result *result, const Options *options) {
  Report *report = &result->report;
  const char *headline = buffer_text(&report->headline);
  if (options->format == FORMAT_TABLE || options->format == FORMAT_MARKDOWN) {
    (options->format == FORMAT_TABLE ? write_text_report : write_markdown_report)(output, report);
    return false;
  }
  if (options->format == FORMAT_SVG)
    write_flame_graph(output, &report->sections[0].table, (FlameGraph){headline, DIFF_AFTER, DIFF_BEFORE});
  else
    write_table(output, &report->sections[0].table, options->format);
  if (!options->quiet) {
    say(NULL, headline);
    say_notes(&report->notes);
  }
  return false;
}

static bool write_verdict(Output *output, Result *result, const Options *options) {
  const Report *report = &result->report;
  if (options->format == FORMAT_TABLE)
    write_text_report(output, report);
  else if (options->format == FORMAT_MARKDOWN)
    write_markdown_report(output, report);
  else if (options->format == FORMAT_JSON)
    write_json_report(output, report);
  else if (options->format == FORMAT_JUNIT)
    write_junit_report(output, report, result->outcome != OUTCOME_DONE);
  else
    write_csv(output, &report->sections[0].table);
  return false;
}

static bool write_history(Output *output, Result *result, const Options *options) {
  const Report *report = &result->report;
  if (options->format == FORMAT_SVG)
    write_history_chart(output, &report->sections[0].table);
  else
    write_table(output, &result->table, options->format);
  if (!options->quiet) {
    say(NULL, report->headline.items);
    say_notes(&report->notes);
  }
  return false;
}

const Command COMPARE_COMMANDS[] = {
    {"diff", "BEFORE AFTER",
     "what changed between two inputs, in rows that add up to the change in step time",
     "Each side is a trace, a folder of runs, a baseline file, a table or a timings CSV.\n"
     "--by takes name, kernel, or keys. A key alone gives a row for each value; name,KEY splits the names.\n"
     "--metric takes wall, self_cpu, self_device, cpu_total, device_total or memory.\n"
     "Two TorchScript graphs are compared by their nodes, --by kind or scope.\n",
     "tracecsv diff before/ after/\n"
     "tracecsv diff before/ after/ --by annotation -o change.svg\n",
     ADDS_UP | TAKES_METRIC | TAKES_WHOLE, TABLE_FORMATS | FORMAT_BIT(FORMAT_SVG), FORMAT_CSV, answer_diff,
     write_comparison},
    {"baseline", "[INPUT...]", "a small file to commit in place of the traces, for gate and diff",
     "Give it 4 or more runs, each from a fresh process.\n", "tracecsv baseline runs/ -o baseline.csv\n",
     TAKES_BASICS | TAKES_STEPS, FORMAT_BIT(FORMAT_CSV), FORMAT_CSV, answer_baseline, write_rows},
    {"gate", "[BASELINE] CANDIDATE", "fail if the candidate is slower or larger, or breaks a budget",
     "Each side is a trace, a folder of runs, a baseline file or a table.\n"
     "Or --before and --after record the sides, in turns, until the verdict is settled (24 runs at most,\n"
     "by default). Each run gets an empty folder in $TRACECSV_OUT, for which {out} stands too.\n"
     "A budget bounds a column of steps, or NAME.COLUMN of the timings, in every step.\n",
     "tracecsv gate --before 'python old/train.py {out}' --after 'python train.py {out}'\n"
     "tracecsv gate baseline.csv runs/ >> \"$GITHUB_STEP_SUMMARY\"\n"
     "tracecsv gate runs/ --budget 'syncs<=2' --budget 'aten::copy_.calls<=40'\n",
     TAKES_BASICS | TAKES_FORMAT | TAKES_STEPS | TAKES_GATE, TABLE_FORMATS | FORMAT_BIT(FORMAT_JUNIT),
     FORMAT_MARKDOWN, answer_gate, write_verdict},
    {"history", "FILE...", "the lasting changes in a row of baselines, with their causes",
     "Give it baseline files in the order of their commits, the oldest first. As SVG it is a chart.\n",
     "tracecsv history baselines/*.csv\n"
     "tracecsv history baselines/*.csv -o history.svg\n",
     LISTS | TAKES_THRESHOLD, TABLE_FORMATS | FORMAT_BIT(FORMAT_SVG), FORMAT_CSV, answer_history,
     write_history},
    {0},
};
