#include "analyzers/replay/scaling.h"

#include "analyzers/replay/host_chain.h"
#include "analyzers/timeline/backward.h"
#include "analyzers/timeline/classes.h"
#include "analyzers/timeline/launches.h"
#include "analyzers/timeline/nesting.h"
#include "analyzers/timeline/selection.h"
#include "base/search.h"

enum { MOST_SCALES = 32, GREATEST_FACTOR = 1000000, FACTOR_DECIMALS = 9 };

typedef uint32_t ScaleBits;

static bool parse_factor(const char *text, Slice number, double *factor, Error *error) {
  int64_t value;
  number = slice_trim(number);
  if (!decimal_parse(number.begin, number.end, FACTOR_DECIMALS, &value) || value < 0 ||
      (double)value / 1e9 > GREATEST_FACTOR)
    return fail(error, "--scale %s: the factor must be a number from 0 to %d, such as 0.5 for half the time",
                text, GREATEST_FACTOR);
  *factor = (double)value / 1e9;
  return true;
}

static bool parse_class(Slice name, const ClassRules *classes, Scale *scale, Error *error) {
  scale->target = SCALES_CLASS;
  if (class_find(classes, slice_trim(name), &scale->class))
    return true;
  Buffer names = {0};
  for (size_t i = 0; i < class_count(classes); i++)
    buffer_printf(&names, "%s%s", i > 0 ? ", " : "", class_name(classes, (KernelClass)i));
  error_set(error, "--scale %s: the classes are %s", scale->text, buffer_text(&names));
  vec_free(&names);
  return false;
}

static bool parse_scale(const ClassRules *classes, Scale *scale, Error *error) {
  const char *text = scale->text, *equals = strrchr(text, '=');
  if (!equals || equals == text)
    return fail(error, "--scale %s: write REGEX=FACTOR, class:NAME=FACTOR or host=FACTOR", text);
  if (!parse_factor(text, slice_of(equals + 1), &scale->factor, error))
    return false;
  if (slice_equals_ignoring_case((Slice){text, equals}, "host")) {
    scale->target = SCALES_HOST;
    return true;
  }
  if (starts_with(text, "class:"))
    return parse_class((Slice){text + strlen("class:"), equals}, classes, scale, error);
  scale->regex = text_copy(text);
  scale->regex[equals - text] = '\0';
  return pattern_compile(&scale->pattern, scale->regex, error);
}

bool scaling_parse(const Strings *texts, const ClassRules *classes, Scaling *scaling, Error *error) {
  if (texts->count > MOST_SCALES)
    return fail(error, "--scale can be given at most %d times", MOST_SCALES);
  vec_reserve(&scaling->list, texts->count);
  vec_each (text, texts) {
    vec_push(&scaling->list, (Scale){.text = *text});
    if (!parse_scale(classes, &vec_last(&scaling->list), error))
      return false;
    scaling->has_names |= vec_last(&scaling->list).target == SCALES_NAMES;
  }
  return true;
}

void scaling_free(Scaling *scaling) {
  vec_each (scale, &scaling->list) {
    pattern_free(&scale->pattern);
    free(scale->regex);
  }
  vec_free(&scaling->list);
}

// A Python frame that some scales match.
typedef struct {
  int64_t from, to;
  ScaleBits bits;
} Cover;

typedef struct {
  const Scaling *scaling;
  Timeline *timeline;
  ScaleBits *of_name, *of_span, of_host, matched;
  bool *is_name_known;
  Vec(Cover) frames; // on the driving threads, in order of time; none overlap
  ScaleBits last_bits;
  double last_factor;
} Matcher;

static inline ScaleBits bits_of_name(Matcher *matcher, uint32_t name) {
  for (size_t i = 0; !matcher->is_name_known[name] && i < matcher->scaling->list.count; i++) {
    const Scale *scale = &matcher->scaling->list.items[i];
    if (scale->target == SCALES_NAMES &&
        pattern_matches(&scale->pattern, trace_text(matcher->timeline->trace, name)))
      matcher->of_name[name] |= 1U << i;
  }
  matcher->is_name_known[name] = true;
  return matcher->of_name[name];
}

static inline double factor_of(Matcher *matcher, ScaleBits bits) {
  if (bits != matcher->last_bits) {
    matcher->last_bits = bits;
    matcher->last_factor = 1;
    for (ScaleBits rest = bits; rest; rest &= rest - 1)
      matcher->last_factor = fmin(
          matcher->last_factor * matcher->scaling->list.items[__builtin_ctz(rest)].factor, GREATEST_FACTOR);
  }
  return matcher->last_factor;
}

static void cover_until(Matcher *matcher, const int64_t *open_until, int64_t from, int64_t time) {
  while (from < time) {
    Cover cover = {from, time, 0};
    for (size_t i = 0; i < matcher->scaling->list.count; i++) {
      if (open_until[i] > from) {
        cover.bits |= 1U << i;
        cover.to = min_i64(cover.to, open_until[i]);
      }
    }
    if (cover.bits)
      vec_push(&matcher->frames, cover);
    from = cover.to;
  }
}

static void match_frames(Matcher *matcher) {
  const Events *frames = &matcher->timeline->trace->frames;
  const bool *drives = timeline_host_chain(matcher->timeline)->drives;
  Rows matches = {0};
  for (uint32_t row = 0; row < frames->count; row++)
    if (drives[frames->thread[row]] && bits_of_name(matcher, frames->name[row]))
      vec_push(&matches, row);
  sort_rows_by(matches.items, matches.count, frames->start);
  int64_t open_until[MOST_SCALES], now = INT64_MIN;
  for (size_t i = 0; i < MOST_SCALES; i++)
    open_until[i] = INT64_MIN;
  vec_each (row, &matches) {
    cover_until(matcher, open_until, now, frames->start[*row]);
    now = frames->start[*row];
    for (ScaleBits rest = matcher->of_name[frames->name[*row]]; rest; rest &= rest - 1)
      open_until[__builtin_ctz(rest)] = max_i64(open_until[__builtin_ctz(rest)], events_end(frames, *row));
  }
  cover_until(matcher, open_until, now, INT64_MAX);
  vec_free(&matches);
}

// The scales of the frames that are open at `time`. Lowers `until` to when that changes.
static inline ScaleBits bits_of_frames(const Matcher *matcher, int64_t time, int64_t *until, size_t *hint) {
  *hint = vec_count_by(&matcher->frames, to, time, *hint);
  if (*hint == matcher->frames.count)
    return 0;
  const Cover *cover = &matcher->frames.items[*hint];
  *until = min_i64(*until, cover->from > time ? cover->from : cover->to);
  return cover->from > time ? 0 : cover->bits;
}

static void match_spans(Matcher *matcher) {
  Timeline *timeline = matcher->timeline;
  const Events *host = &timeline->trace->host;
  const uint32_t *parent = timeline_nesting(timeline)->parent;
  const Backward *backward = timeline_backward(timeline);
  ScaleBits *bits = matcher->of_span;
  for (size_t row = 0; row < host->count; row++)
    bits[row] = bits_of_name(matcher, host->name[row]) | (parent[row] == NONE ? 0 : bits[parent[row]]);
  // A forward op may be on a later thread, so its own bits had to come first.
  for (size_t row = 0, hint = 0; row < host->count; row++) {
    uint32_t op = backward->op_around[row], forward = op == NONE ? NONE : backward->ops.items[op].forward;
    if (forward != NONE && backward->ops.items[op].span == row)
      bits[row] |= bits[forward] | bits_of_frames(matcher, host->start[forward], &(int64_t){0}, &hint);
    bits[row] |= parent[row] == NONE ? 0 : bits[parent[row]];
  }
}

static inline ScaleBits bits_of_span(const Matcher *matcher, uint32_t span) {
  return span == NONE || !matcher->of_span ? 0 : matcher->of_span[span];
}

// The scales that reach what a span does at its start.
static ScaleBits bits_of_call(const Matcher *matcher, uint32_t span, size_t *hint) {
  return span == NONE
             ? 0
             : bits_of_span(matcher, span) |
                   bits_of_frames(matcher, matcher->timeline->trace->host.start[span], &(int64_t){0}, hint);
}

static void scale_host(Matcher *matcher, Change *change) {
  const HostChain *chain = timeline_host_chain(matcher->timeline);
  const bool *selected = timeline_selection(matcher->timeline)->spans;
  for (size_t piece = 0, hint = 0; piece < chain->spans.count; piece++) {
    uint32_t span = chain->spans.items[piece];
    for (int64_t from = chain->starts.items[piece], end = chain->starts.items[piece + 1], to; from < end;
         from = to) {
      to = end;
      ScaleBits bits =
          matcher->of_host | bits_of_span(matcher, span) | bits_of_frames(matcher, from, &to, &hint);
      if (!bits)
        continue;
      matcher->matched |= span == NONE || is_selected(selected, span) ? bits : 0;
      change_scale_host(change, from, to, factor_of(matcher, bits));
    }
  }
}

static void scale_work(Matcher *matcher, Change *change) {
  Timeline *timeline = matcher->timeline;
  const Works *works = timeline_works(timeline);
  const Selection *selection = timeline_selection(timeline);
  const uint32_t *owner = timeline_launches(timeline)->owner;
  const uint16_t *classes = NULL;
  vec_each (scale, &matcher->scaling->list)
    classes = scale->target == SCALES_CLASS ? timeline_classes(timeline) : classes;
  for (size_t i = 0, hint = 0; i < works->list.count; i++) {
    const Work *work = &works->list.items[i];
    bool is_on_device = work->event != NONE;
    ScaleBits bits = bits_of_call(matcher, work->launch, &hint) |
                     (is_on_device ? bits_of_name(matcher, timeline->trace->device.name[work->event]) |
                                         bits_of_span(matcher, owner[work->event])
                                   : bits_of_span(matcher, work->span));
    for (size_t s = 0; classes && s < matcher->scaling->list.count; s++) {
      const Scale *scale = &matcher->scaling->list.items[s];
      if (scale->target == SCALES_CLASS &&
          scale->class == (is_on_device ? classes[work->event] : CLASS_COMMUNICATION))
        bits |= 1U << s;
    }
    if (!bits)
      continue;
    if (is_on_device ? is_selected(selection->device_events, work->event)
                     : is_selected(selection->spans, work->span))
      matcher->matched |= bits;
    change_scale_work(change, timeline, i, factor_of(matcher, bits));
  }
}

uint64_t scaling_apply(const Scaling *scaling, Timeline *timeline, Change *change) {
  size_t name_count = pool_count(&timeline->trace->strings);
  Matcher matcher = {scaling, timeline, .of_name = NEW_ZEROED(ScaleBits, name_count),
                     .is_name_known = NEW_ZEROED(bool, name_count), .last_factor = 1};
  for (size_t i = 0; i < scaling->list.count; i++)
    matcher.of_host |= scaling->list.items[i].target == SCALES_HOST ? 1U << i : 0;
  if (scaling->has_names) {
    matcher.of_span = NEW_ARRAY(ScaleBits, timeline->trace->host.count);
    match_frames(&matcher);
    match_spans(&matcher);
  }
  scale_host(&matcher, change);
  scale_work(&matcher, change);
  const Waits *waits = timeline_waits(timeline);
  for (size_t i = 0, hint = 0; i < waits->list.count; i++)
    if (factor_of(&matcher, bits_of_call(&matcher, waits->list.items[i].span, &hint)) == 0)
      change_drop_wait(change, timeline, i);
  free(matcher.of_name);
  free(matcher.is_name_known);
  free(matcher.of_span);
  vec_free(&matcher.frames);
  return matcher.matched;
}
