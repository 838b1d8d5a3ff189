#include "bench/saved_model.h"

#include "cli/destination.h"
#include "model/graph_print.h"
#include "parsers/graph/graph_text.h"
#include "workloads/engine/jit/safetensors.h"

#include <errno.h>
#include <sys/stat.h>
#include <zlib.h>

// Users' saved models must open in every later release: change the files only under a new version.
#define FIRST_LINE "# tracebench model, format version "
#define CHECKSUM ", crc32 "
enum { FORMAT_VERSION = 2 }; // version 1 had no checksum

static const char GRAPH_FILE[] = "graph.txt", WEIGHTS_FILE[] = "weights.safetensors";

bool save_bytes(const char *path, Buffer *bytes, Error *error) {
  Destination destination;
  if (!destination_open(&destination, path, error))
    return false;
  buffer_add_slice(&destination.output.text, buffer_slice(bytes));
  return destination_close(&destination, error);
}

// Of the lines that are not blank, without the space around them: an editor or git may change line ends.
static unsigned long checksum_of(Slice text) {
  unsigned long crc = 0;
  for (Slice line; slice_split(&text, '\n', &line);) {
    line = slice_trim(line);
    if (slice_length(line) > 0)
      crc = crc32_z(crc32_z(crc, (const Bytef *)line.begin, slice_length(line)), (const Bytef *)"\n", 1);
  }
  return crc;
}

bool model_save(const TracedModel *model, const char *folder, Error *error) {
  if (mkdir(folder, 0777) != 0 && errno != EEXIST)
    return fail(error, "%s: cannot make the folder: %s", folder, strerror(errno));
  Buffer path = {0}, body = {0}, graph = {0}, weights = {0};
  graph_print(&body, &model->graph);
  buffer_printf(&graph, FIRST_LINE "%d" CHECKSUM "%08lx\n", FORMAT_VERSION, checksum_of(buffer_slice(&body)));
  buffer_add_slice(&graph, buffer_slice(&body));
  safetensors_encode(&model->weights, &weights);
  bool is_saved = save_bytes(buffer_set_path(&path, folder, WEIGHTS_FILE), &weights, error) &&
                  save_bytes(buffer_set_path(&path, folder, GRAPH_FILE), &graph, error);
  vec_free(&path);
  vec_free(&body);
  vec_free(&graph);
  vec_free(&weights);
  return is_saved;
}

static bool decode_graph(Slice text, TracedModel *model, Error *error) {
  Slice body = {slice_find(text, FIRST_LINE), text.end}, line;
  char first_line[128] = "", *rest = first_line;
  if (slice_split(&body, '\n', &line))
    memcpy(first_line, line.begin, min_size(slice_length(line), sizeof first_line - 1));
  long version = *first_line ? strtol(first_line + strlen(FIRST_LINE), &rest, 10) : 0;
  if (version < 1 || version > FORMAT_VERSION)
    return fail(error, version > FORMAT_VERSION ? "this model has a newer format; upgrade tracebench"
                                                : "this is no graph that tracebench saved");
  if (version > 1 &&
      !(starts_with(rest, CHECKSUM) && strtoul(rest + strlen(CHECKSUM), NULL, 16) == checksum_of(body)))
    return fail(error,
                "the graph does not match its checksum, so the file is damaged; if you edited it, end its "
                "first line in '" CHECKSUM "%08lx'",
                checksum_of(body));
  return graph_parse(text, &model->graph, error);
}

// With an engine, the file is the weights.
static bool read_file(const char *path, TracedModel *model, Engine *engine, Error *error) {
  Source source;
  Slice bytes;
  bool is_read = source_open(&source, path, NULL, error) &&
                 source_peek(&source, source.size + 1, &bytes, error) &&
                 (engine ? safetensors_decode(bytes, engine, &model->weights, error) &&
                               traced_model_check_weights(model, error)
                         : decode_graph(bytes, model, error));
  source_close(&source);
  if (!is_read)
    error_locate(error, path);
  return is_read;
}

bool model_load_weights(TracedModel *model, const char *path, Engine *engine, Error *error) {
  return read_file(path, model, engine, error);
}

// Fills an empty model. Free it even if this fails.
static bool model_load(TracedModel *model, const char *folder, Engine *engine, Error *error) {
  Buffer path = {0};
  bool is_loaded = read_file(buffer_set_path(&path, folder, GRAPH_FILE), model, NULL, error) &&
                   model_load_weights(model, buffer_set_path(&path, folder, WEIGHTS_FILE), engine, error);
  vec_free(&path);
  return is_loaded;
}

static bool parse_shape(const char *text, Shape *shape) {
  shape->rank = 0;
  for (Slice rest = slice_of(text), size; slice_split(&rest, strchr(text, 'x') ? 'x' : ',', &size);
       shape->rank++) {
    size = slice_trim(size);
    if (shape->rank == MAX_RANK || strspn(size.begin, "0123456789") != slice_length(size) ||
        !decimal_parse(size.begin, size.end, 0, &shape->sizes[shape->rank]))
      return false;
  }
  return true;
}

static bool build(Job *job, Error *error) {
  if (!model_load(&job->traced, setting_text(job->settings, "data.path"), job->engine, error))
    return false;
  const GraphValues *inputs = block_inputs(job->traced.graph.body);
  const char *wanted = setting_text(job->settings, "data.shape");
  Shape traced, shape;
  if (inputs->count != 2 || !shape_of_type(inputs->items[1]->type, &traced))
    return fail(error, "the graph must take %%self and one tensor of a known shape");
  shape = traced;
  if (*wanted && (!parse_shape(wanted, &shape) || shape.rank != traced.rank))
    return fail(error, "--shape takes %d sizes, like the %s that the model was traced on, not '%s'",
                traced.rank, shape_text(traced), wanted);
  vec_each (weight, &job->traced.weights.list)
    weight->tensor->is_parameter = true; // so that autocast keeps its copy
  job->input = tensor_normal(job->engine, shape);
  job->interpreter = interpreter_new(&job->traced, job->engine, NULL);
  return true;
}

const Workload SAVED_MODEL = {"run", NULL,
                              .defaults = "data.path= data.shape= profile.wait=1 profile.warmup=1 "
                                          "profile.active=0 profile.repeat=1 profile.n_batches=8",
                              .steps_key = "profile.n_batches", .build = build};
