#include "workloads/engine/jit/safetensors.h"

#include <jansson.h>
#include <zlib.h>

static const char *const DTYPES[DTYPE_COUNT] = {"F32", "F16", "BF16", "I32"};
static const char METADATA[] = "__metadata__";

static json_t *checksum_of(Slice values) {
  return json_sprintf("%08lx", crc32_z(0, (const Bytef *)values.begin, slice_length(values)));
}

void safetensors_encode(const Weights *weights, Buffer *out) {
  json_t *header = json_object();
  Buffer values = {0};
  vec_each (weight, &weights->list) {
    Tensor *tensor = contiguous(weight->tensor);
    size_t begin = values.count, bytes = (size_t)element_count(tensor) * dtype_bytes(tensor->dtype);
    buffer_repeat(&values, '\0', bytes);
    tensor->engine->backend->download(tensor->engine->backend, values.items + begin, tensor->data, bytes);
    json_t *shape = json_array();
    for (int axis = 0; axis < tensor->shape.rank; axis++)
      json_array_append_new(shape, json_integer(size_of(tensor, axis)));
    json_object_set_new(header, weight->name,
                        json_pack("{s:s, s:o, s:[I, I]}", "dtype", DTYPES[tensor->dtype], "shape", shape,
                                  "data_offsets", (json_int_t)begin, (json_int_t)values.count));
  }
  json_object_set_new(header, METADATA, json_pack("{s:o}", "crc32", checksum_of(buffer_slice(&values))));
  char *text = json_dumps(header, JSON_COMPACT);
  uint64_t length = (strlen(text) + 7) / 8 * 8;
  buffer_append(out, (const char *)&length, sizeof length);
  buffer_printf(out, "%-*s", (int)length, text);
  buffer_add_slice(out, buffer_slice(&values));
  free(text);
  json_decref(header);
  vec_free(&values);
}

static Tensor *decode_tensor(json_t *entry, Slice values, Engine *engine) {
  const char *dtype_name;
  json_t *sizes;
  json_int_t begin, end;
  if (json_unpack(entry, "{s:s, s:o, s:[I, I]}", "dtype", &dtype_name, "shape", &sizes, "data_offsets",
                  &begin, &end) != 0 ||
      !json_is_array(sizes) || json_array_size(sizes) > MAX_RANK || begin < 0 || end <= begin ||
      (size_t)end > slice_length(values))
    return NULL;
  Dtype dtype = 0;
  while (dtype < DTYPE_COUNT && strcmp(dtype_name, DTYPES[dtype]) != 0)
    dtype++;
  Shape shape = {.rank = (int)json_array_size(sizes)};
  double bytes = (double)dtype_bytes(dtype);
  for (int axis = 0; axis < shape.rank; axis++)
    bytes *=
        (double)(shape.sizes[axis] = max_i64(json_integer_value(json_array_get(sizes, (size_t)axis)), 0));
  return dtype < DTYPE_COUNT && bytes == (double)(end - begin)
             ? tensor_from_host(engine, dtype, shape, values.begin + begin)
             : NULL;
}

static bool decode_all(json_t *header, Slice values, Engine *engine, Weights *weights, Error *error) {
  for (void *member = json_object_iter(header); member; member = json_object_iter_next(header, member)) {
    const char *name = json_object_iter_key(member);
    if (strcmp(name, METADATA) == 0)
      continue;
    Tensor *tensor = decode_tensor(json_object_iter_value(member), values, engine);
    if (!tensor)
      return fail(error, "the tensor '%s' is cut short, damaged, or not of F32, F16, BF16 or I32", name);
    weights_add(weights, name, tensor);
  }
  json_t *stored = json_object_get(json_object_get(header, METADATA), "crc32"), *found = checksum_of(values);
  bool is_intact = !stored || json_equal(stored, found);
  json_decref(found);
  return is_intact || fail(error, "the weights do not match their checksum, so the file is damaged");
}

bool safetensors_decode(Slice file, Engine *engine, Weights *weights, Error *error) {
  uint64_t length = slice_length(file) > sizeof length ? load_u64(file.begin) : UINT64_MAX;
  json_t *header = length <= slice_length(file) - sizeof length && length != UINT64_MAX
                       ? json_loadb(file.begin + sizeof length, length, JSON_REJECT_DUPLICATES, NULL)
                       : NULL;
  bool is_read =
      json_is_object(header)
          ? decode_all(header, (Slice){file.begin + sizeof length + length, file.end}, engine, weights, error)
          : fail(error, "this is not a safetensors file, or its header is cut short or damaged");
  json_decref(header);
  return is_read;
}
