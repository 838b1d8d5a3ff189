#include "workloads/engine/cpu/multiplier.h"

#include "base/pool.h"
#include "workloads/engine/cpu/onednn.h"
#include "workloads/engine/failure.h"

#include <dnnl_debug.h>
#include <omp.h>
#include <pthread.h>

enum { A, B, OUT, BIAS, MATRICES, SCRATCH = MATRICES, ARGUMENTS };

// How `b` lies: by its strides; as oneDNN likes it best; or as it liked it for the typical number of rows.
typedef enum { STRIDED, CHOSEN, PACKED } Arrangement;

enum { TYPICAL_ROWS = 256 };

typedef struct {
  int64_t sizes[2], strides[2], dtype; // all 0 if there is no such matrix
} Form;

// All that a primitive depends on. It has no padding, since its bytes are a key.
typedef struct {
  Form forms[MATRICES];
  int32_t arrangement;
  int16_t relu, accumulates;
} Problem;

typedef struct {
  dnnl_primitive_desc_t description;
  dnnl_primitive_t primitive;
  dnnl_exec_arg_t arguments[ARGUMENTS];
} Plan;

struct Multiplier {
  dnnl_engine_t engine;
  dnnl_stream_t stream;
  Pool problems;
  Vec(Plan) plans; // one for each problem
};

static void check(dnnl_status_t status, const char *call) {
  if (status == dnnl_out_of_memory)
    memory_exhausted();
  if (status != dnnl_success)
    engine_fail("oneDNN: %s, in %s", dnnl_status2str(status), call);
}

#define DNNL(call) check(call, #call)

Multiplier *multiplier_new(void) {
  Multiplier *multiplier = NEW_ZEROED(Multiplier, 1);
  DNNL(dnnl_engine_create(&multiplier->engine, dnnl_cpu, 0));
  DNNL(dnnl_stream_create(&multiplier->stream, multiplier->engine, dnnl_stream_default_flags));
  return multiplier;
}

void multiplier_free(Multiplier *multiplier) {
  vec_each (plan, &multiplier->plans) {
    for (int i = 0; i < ARGUMENTS; i++)
      dnnl_memory_destroy(plan->arguments[i].memory);
    dnnl_primitive_destroy(plan->primitive);
    dnnl_primitive_desc_destroy(plan->description);
  }
  dnnl_stream_destroy(multiplier->stream);
  dnnl_engine_destroy(multiplier->engine);
  vec_free(&multiplier->plans);
  pool_free(&multiplier->problems);
  free(multiplier);
}

// An axis of one element may have any stride, but oneDNN knows a layout only by the usual one.
static Form form_of(Matrix matrix, int64_t rows, int64_t columns) {
  bool is_flat_vector =
      (rows == 1 && (columns == 1 || matrix.column_stride == 1)) || (columns == 1 && matrix.row_stride == 1);
  return (Form){{rows, columns},
                {is_flat_vector ? columns : matrix.row_stride, is_flat_vector ? 1 : matrix.column_stride},
                matrix.dtype};
}

static Problem problem_of(const Product *product) {
  Problem problem = {.forms = {[A] = form_of(product->a, product->rows, product->inner),
                               [B] = form_of(product->b, product->inner, product->columns),
                               [OUT] = form_of(product->out, product->rows, product->columns)},
                     .arrangement = product->packed ? PACKED : STRIDED,
                     .relu = product->relu,
                     .accumulates = product->accumulates};
  if (product->bias)
    problem.forms[BIAS] = (Form){{1, product->columns}, {product->columns, 1}, product->b.dtype};
  return problem;
}

static Layout new_layout(Form form, bool is_open) {
  Layout layout = NULL;
  dnnl_dims_t sizes = {form.sizes[0], form.sizes[1]}, strides = {form.strides[0], form.strides[1]};
  dnnl_data_type_t type = form.dtype == BFLOAT16 ? dnnl_bf16 : dnnl_f32;
  if (is_open)
    DNNL(layout_with_tag(&layout, 2, sizes, type, dnnl_format_tag_any));
  else if (form.sizes[0] > 0)
    DNNL(layout_with_strides(&layout, 2, sizes, type, strides));
  return layout;
}

static dnnl_primitive_attr_t new_attributes(const Problem *problem) {
  dnnl_primitive_attr_t attributes;
  dnnl_post_ops_t epilogue;
  DNNL(dnnl_primitive_attr_create(&attributes));
  DNNL(dnnl_post_ops_create(&epilogue));
  if (problem->accumulates)
    DNNL(append_sum(epilogue));
  if (problem->relu)
    DNNL(append_relu(epilogue));
  DNNL(dnnl_primitive_attr_set_post_ops(attributes, epilogue));
  dnnl_post_ops_destroy(epilogue);
  // oneDNN's own scratch memory would tie the primitive to the thread that made it.
  DNNL(dnnl_primitive_attr_set_scratchpad_mode(attributes, dnnl_scratchpad_mode_user));
  return attributes;
}

static BorrowedLayout layout_in(dnnl_primitive_desc_t description, int role) {
  return dnnl_primitive_desc_query_md(description, dnnl_query_exec_arg_md, role);
}

// Plans are made one at a time. oneDNN sets up its caches on first use, which ThreadSanitizer cannot follow.
static pthread_mutex_t planning = PTHREAD_MUTEX_INITIALIZER;

static Plan new_plan(const Multiplier *multiplier, const Problem *problem, BorrowedLayout packed) {
  static const int ROLES[ARGUMENTS] = {DNNL_ARG_SRC, DNNL_ARG_WEIGHTS, DNNL_ARG_DST, DNNL_ARG_BIAS,
                                       DNNL_ARG_SCRATCHPAD};
  pthread_mutex_lock(&planning);
  Layout layouts[MATRICES];
  for (int i = 0; i < MATRICES; i++)
    layouts[i] = new_layout(problem->forms[i], i == B && problem->arrangement == CHOSEN);
  dnnl_primitive_attr_t attributes = new_attributes(problem);
  Plan plan;
  DNNL(describe_matmul(&plan.description, multiplier->engine, layouts[A], packed ? packed : layouts[B],
                       layouts[BIAS], layouts[OUT], attributes));
  dnnl_primitive_attr_destroy(attributes);
  for (int i = 0; i < MATRICES; i++)
    layout_free(layouts[i]);
  DNNL(dnnl_primitive_create(&plan.primitive, plan.description));
  for (int i = 0; i < ARGUMENTS; i++) {
    plan.arguments[i] = (dnnl_exec_arg_t){ROLES[i], NULL};
    if (i != BIAS || problem->forms[BIAS].sizes[0] > 0)
      DNNL(dnnl_memory_create(&plan.arguments[i].memory, layout_in(plan.description, ROLES[i]),
                              multiplier->engine, i == SCRATCH ? DNNL_MEMORY_ALLOCATE : DNNL_MEMORY_NONE));
  }
  pthread_mutex_unlock(&planning);
  return plan;
}

static BorrowedLayout packed_layout(Multiplier *multiplier, Form b);

static const Plan *plan_for(Multiplier *multiplier, const Problem *problem) {
  omp_set_num_threads(1); // for this thread; the team has shared the work already
  uint32_t id = pool_find(&multiplier->problems, problem, sizeof *problem);
  if (id != NONE)
    return &multiplier->plans.items[id];
  Plan plan = new_plan(multiplier, problem,
                       problem->arrangement == PACKED ? packed_layout(multiplier, problem->forms[B]) : NULL);
  pool_intern(&multiplier->problems, problem, sizeof *problem);
  vec_push(&multiplier->plans, plan);
  return &vec_last(&multiplier->plans);
}

static BorrowedLayout packed_layout(Multiplier *multiplier, Form b) {
  int64_t inner = b.sizes[0], columns = b.sizes[1];
  Problem typical = {.forms = {[A] = {{TYPICAL_ROWS, inner}, {inner, 1}, b.dtype},
                               [B] = b,
                               [OUT] = {{TYPICAL_ROWS, columns}, {columns, 1}, b.dtype}},
                     .arrangement = CHOSEN};
  return layout_in(plan_for(multiplier, &typical)->description, DNNL_ARG_WEIGHTS);
}

void multiply(Multiplier *multiplier, const Product *product) {
  Problem problem = problem_of(product);
  const Plan *plan = plan_for(multiplier, &problem);
  void *data[MATRICES] = {product->a.data, product->packed ? product->packed : product->b.data,
                          product->out.data, product->bias};
  for (int i = 0; i < MATRICES; i++)
    if (data[i])
      DNNL(dnnl_memory_set_data_handle(plan->arguments[i].memory, data[i]));
  DNNL(dnnl_primitive_execute(plan->primitive, multiplier->stream, ARGUMENTS, plan->arguments));
}

size_t multiplier_packed_bytes(Multiplier *multiplier, const Product *product) {
  return dnnl_memory_desc_get_size(packed_layout(multiplier, problem_of(product).forms[B]));
}

void multiplier_pack(Multiplier *multiplier, const Product *product) {
  Form form = problem_of(product).forms[B];
  Layout from = new_layout(form, false);
  BorrowedLayout to = packed_layout(multiplier, form);
  dnnl_primitive_desc_t description;
  dnnl_primitive_t reorder;
  dnnl_exec_arg_t arguments[] = {{DNNL_ARG_FROM}, {DNNL_ARG_TO}};
  DNNL(dnnl_reorder_primitive_desc_create(&description, from, multiplier->engine, to, multiplier->engine,
                                          NULL));
  DNNL(dnnl_primitive_create(&reorder, description));
  DNNL(dnnl_memory_create(&arguments[0].memory, from, multiplier->engine, product->b.data));
  DNNL(dnnl_memory_create(&arguments[1].memory, to, multiplier->engine, product->packed));
  DNNL(dnnl_primitive_execute(reorder, multiplier->stream, (int)COUNT_OF(arguments), arguments));
  for (size_t i = 0; i < COUNT_OF(arguments); i++)
    dnnl_memory_destroy(arguments[i].memory);
  dnnl_primitive_destroy(reorder);
  dnnl_primitive_desc_destroy(description);
  layout_free(from);
}

bool multiplier_has_bfloat16(void) {
  return (dnnl_get_effective_cpu_isa() & dnnl_cpu_isa_avx512_core_bf16) == dnnl_cpu_isa_avx512_core_bf16;
}
