#include "analyzers/compare/checks.h"

const char *const VERDICT_NAMES[VERDICT_COUNT] = {"pass", "inconclusive", "suspect", "regressed"};

static const double SIGNIFICANCE = 0.005, BOUND_TAIL = 0.05;

static const Column COLUMNS[] = {
    {"metric", COLUMN_TEXT, SHOWN},     {"name", COLUMN_TEXT, SHOWN},
    {"before", COLUMN_COUNT, SHOWN},    {"after", COLUMN_COUNT, SHOWN},
    {"unit", COLUMN_TEXT, SHOWN},       {"change_pct", COLUMN_PERCENT, SHOWN},
    {"low_pct", COLUMN_PERCENT, SHOWN}, {"high_pct", COLUMN_PERCENT, SHOWN},
    {"verdict", COLUMN_TEXT, SHOWN},    {"step_type", COLUMN_TEXT, SHOWN},
};

Table *gate_add_checks(Report *report) {
  return report_add_section(report, "checks", "Checks", COLUMNS, COUNT_OF(COLUMNS));
}

// Each look and each type of step is another chance of a false alarm, so they share the significance.
Judge judge_for(Matchup sides, GateRules rules, size_t type_count, Report *report, Buffer *sentences) {
  double looks = (double)max_size(rules.looks, 1);
  return (Judge){sides,
                 rules,
                 SIGNIFICANCE / looks / (double)type_count,
                 BOUND_TAIL / looks,
                 &report->sections[0].table,
                 sentences,
                 &report->notes};
}

Growth judge_growth(const Judge *judge, const double *values, double whole) {
  return growth_of(values, judge->sides.before->runs.count, judge->sides.after->runs.count, whole);
}

bool judge_is_proven(const Judge *judge, Growth growth, double tests) {
  return growth.change > judge->rules.threshold && growth.p_value * tests < judge->significance;
}

bool judge_is_within(const Judge *judge, Growth growth) {
  return growth_upper_bound(growth, judge->bound_tail) < judge->rules.threshold;
}

void judge_add_check(const Judge *judge, const char *metric, const char *name, Growth growth,
                     Verdict verdict) {
  bool is_memory = strstr(metric, "memory");
  Cell *row = table_add_row(judge->checks);
  row[CHECK_METRIC].text = metric;
  row[CHECK_NAME] = table_text(judge->checks, name);
  row[CHECK_BEFORE].number = fixed_point(round(growth.before), is_memory ? COUNT_UNIT : 1);
  row[CHECK_AFTER].number = fixed_point(round(growth.after), is_memory ? COUNT_UNIT : 1);
  row[CHECK_UNIT].text = is_memory ? "bytes" : "us";
  row[CHECK_CHANGE].number = fixed_point(growth.change, 10000);
  if (growth.before > 0) {
    row[CHECK_LOW].number = fixed_point(growth_lower_bound(growth, judge->bound_tail), 10000);
    row[CHECK_HIGH].number = fixed_point(growth_upper_bound(growth, judge->bound_tail), 10000);
  }
  row[CHECK_VERDICT].text = verdict < VERDICT_COUNT ? VERDICT_NAMES[verdict] : NULL;
  row[CHECK_STEP_TYPE].text = judge->sides.type;
}

void add_growth(Buffer *out, Growth growth, AddAmount *add_amount) {
  buffer_add(out, "from ");
  add_amount(out, growth.before);
  buffer_add(out, " to ");
  add_amount(out, growth.after);
  if (isfinite(growth.change))
    buffer_printf(out, " (%+.1f%%)", 100 * growth.change);
}

void judge_describe(const Judge *judge, const char *what, Growth growth, AddAmount *add_amount) {
  Buffer *out = judge->sentences;
  buffer_add(out, " ");
  add_brief_name(out, what);
  if (judge->sides.type)
    buffer_printf(out, " in %s steps", judge->sides.type);
  buffer_add(out, " went ");
  add_growth(out, growth, add_amount);
  buffer_add(out, ".");
}
