// cuBLASLt is column-major, where a row-major matrix reads as its transpose. So for out = a b it is asked for
// out^T = b^T a^T: its operand A is our `b`, and its B our `a`.
#include "workloads/engine/cuda/products.h"

#include "workloads/engine/cuda/library.h"

#include <cublasLt.h>

// clang-format off
#define FUNCTIONS(F) \
  F(cublasLtCreate) F(cublasLtDestroy) F(cublasLtGetStatusString) \
  F(cublasLtMatmulDescCreate) F(cublasLtMatmulDescSetAttribute) F(cublasLtMatmulDescDestroy) \
  F(cublasLtMatrixLayoutCreate) F(cublasLtMatrixLayoutSetAttribute) F(cublasLtMatrixLayoutDestroy) \
  F(cublasLtMatmulPreferenceCreate) F(cublasLtMatmulPreferenceSetAttribute) F(cublasLtMatmulPreferenceDestroy) \
  F(cublasLtMatmulAlgoGetHeuristic) F(cublasLtMatmul)
// clang-format on
LIBRARY(FUNCTIONS)

static void check_cublas(cublasStatus_t status, const char *call) {
  if (status != CUBLAS_STATUS_SUCCESS)
    engine_fail("cuBLASLt: %s, in %s", api.cublasLtGetStatusString(status), call);
}

#define CUBLAS(call) check_cublas(api.call, #call)
// `Type` is the one that the header gives for the attribute.
#define SET(Kind, object, attribute, Type, value) \
  CUBLAS(cublasLt##Kind##SetAttribute(object, attribute, &(Type){(Type)(value)}, sizeof(Type)))

enum { A, B, OUT, MATRICES };
enum { FULL_ALIGNMENT = 256 };

// As cuBLASLt sees it in memory.
typedef struct {
  int64_t rows, columns, leading, batch_stride;
  uint32_t operation, alignment;
} Matrix;

// All that the choice of an algorithm depends on. It has no padding, since its bytes are a key.
typedef struct {
  Matrix matrices[MATRICES];
  uint32_t type, epilogue, bias_alignment;
  int32_t batch;
} Problem;

typedef struct {
  cublasLtMatmulDesc_t description;
  cublasLtMatrixLayout_t layouts[MATRICES];
  cublasLtMatmulAlgo_t algorithm;
  bool has_algorithm;
} Plan;

typedef struct Products {
  cublasLtHandle_t handle;
  Pool problems;
  Vec(Plan) plans; // one for each problem
} Products;

bool products_load(Error *error) {
  return load_api("libcublasLt.so.13", error);
}

void products_open(Gpu *gpu) {
  gpu->products = NEW_ZEROED(Products, 1);
  CUBLAS(cublasLtCreate(&gpu->products->handle));
}

void products_close(Gpu *gpu) {
  Products *products = gpu->products;
  vec_each (plan, &products->plans) {
    for (int i = 0; i < MATRICES; i++)
      CUBLAS(cublasLtMatrixLayoutDestroy(plan->layouts[i]));
    CUBLAS(cublasLtMatmulDescDestroy(plan->description));
  }
  CUBLAS(cublasLtDestroy(products->handle));
  vec_free(&products->plans);
  pool_free(&products->problems);
  free(products);
}

static Matrix matrix_of(const Tensor *tensor) {
  int dense = is_row_major(tensor) ? -1 : -2, other = is_row_major(tensor) ? -2 : -1;
  return (Matrix){.rows = size_of(tensor, dense),
                  .columns = size_of(tensor, other),
                  .leading = stride_of(tensor, other),
                  .batch_stride = tensor->shape.rank == 3 ? stride_of(tensor, 0) : 0,
                  .operation = is_row_major(tensor) ? CUBLAS_OP_N : CUBLAS_OP_T,
                  .alignment = alignment_of(tensor->data, FULL_ALIGNMENT)};
}

static cublasLtMatrixLayout_t new_layout(const Problem *problem, Matrix matrix) {
  cublasLtMatrixLayout_t layout;
  CUBLAS(cublasLtMatrixLayoutCreate(&layout, problem->type, (uint64_t)matrix.rows, (uint64_t)matrix.columns,
                                    matrix.leading));
  if (problem->batch > 1) {
    SET(MatrixLayout, layout, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, int32_t, problem->batch);
    SET(MatrixLayout, layout, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, int64_t, matrix.batch_stride);
  }
  return layout;
}

static void choose_algorithm(const Products *products, const Problem *problem, Plan *plan) {
  const Matrix *matrices = problem->matrices;
  cublasLtMatmulPreference_t wishes;
  CUBLAS(cublasLtMatmulPreferenceCreate(&wishes));
  SET(MatmulPreference, wishes, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, uint64_t, WORKSPACE_BYTES);
  SET(MatmulPreference, wishes, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, uint32_t, matrices[A].alignment);
  SET(MatmulPreference, wishes, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES, uint32_t, matrices[B].alignment);
  SET(MatmulPreference, wishes, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, uint32_t,
      matrices[OUT].alignment);
  SET(MatmulPreference, wishes, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES, uint32_t,
      matrices[OUT].alignment);
  if (problem->type != CUDA_R_32F) // else a sum that is split along K may be finished in 16 bits
    SET(MatmulPreference, wishes, CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK, uint32_t,
        CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE);
  cublasLtMatmulHeuristicResult_t best = {0};
  int count = 0;
  cublasStatus_t status = api.cublasLtMatmulAlgoGetHeuristic(
      products->handle, plan->description, plan->layouts[A], plan->layouts[B], plan->layouts[OUT],
      plan->layouts[OUT], wishes, 1, &best, &count);
  if (status != CUBLAS_STATUS_NOT_SUPPORTED)
    check_cublas(status, "cublasLtMatmulAlgoGetHeuristic");
  CUBLAS(cublasLtMatmulPreferenceDestroy(wishes));
  plan->has_algorithm = status == CUBLAS_STATUS_SUCCESS && count > 0 && best.state == CUBLAS_STATUS_SUCCESS;
  plan->algorithm = best.algo;
}

static void set_bias(const Plan *plan, const Tensor *bias) {
  if (bias)
    SET(MatmulDesc, plan->description, CUBLASLT_MATMUL_DESC_BIAS_POINTER, const void *, bias->data);
}

static Plan new_plan(const Products *products, const Problem *problem, const Tensor *bias) {
  Plan plan = {0};
  CUBLAS(cublasLtMatmulDescCreate(&plan.description, CUBLAS_COMPUTE_32F, CUDA_R_32F));
  SET(MatmulDesc, plan.description, CUBLASLT_MATMUL_DESC_TRANSA, int32_t, problem->matrices[A].operation);
  SET(MatmulDesc, plan.description, CUBLASLT_MATMUL_DESC_TRANSB, int32_t, problem->matrices[B].operation);
  SET(MatmulDesc, plan.description, CUBLASLT_MATMUL_DESC_EPILOGUE, uint32_t, problem->epilogue);
  set_bias(&plan, bias); // the heuristic reads its alignment
  for (int i = 0; i < MATRICES; i++)
    plan.layouts[i] = new_layout(problem, problem->matrices[i]);
  choose_algorithm(products, problem, &plan);
  return plan;
}

// False if cuBLASLt has no algorithm for it.
static bool try_product(Gpu *gpu, Tensor *out, const Tensor *a, const Tensor *b, const Tensor *bias,
                        bool relu) {
  static const cublasLtEpilogue_t EPILOGUES[2][2] = {{CUBLASLT_EPILOGUE_DEFAULT, CUBLASLT_EPILOGUE_RELU},
                                                     {CUBLASLT_EPILOGUE_BIAS, CUBLASLT_EPILOGUE_RELU_BIAS}};
  Products *products = gpu->products;
  int64_t batch = out->shape.rank == 3 ? size_of(out, 0) : 1;
  if (batch > INT32_MAX)
    return false;
  Problem problem = {.matrices = {[A] = matrix_of(b), [B] = matrix_of(a), [OUT] = matrix_of(out)},
                     .type = out->dtype == FLOAT16    ? CUDA_R_16F
                             : out->dtype == BFLOAT16 ? CUDA_R_16BF
                                                      : CUDA_R_32F,
                     .epilogue = EPILOGUES[bias != NULL][relu],
                     .bias_alignment = bias ? alignment_of(bias->data, FULL_ALIGNMENT) : 0,
                     .batch = (int32_t)batch};
  uint32_t id = pool_intern(&products->problems, &problem, sizeof problem);
  if (id == products->plans.count)
    vec_push(&products->plans, new_plan(products, &problem, bias));
  const Plan *plan = &products->plans.items[id];
  if (!plan->has_algorithm)
    return false;
  const float alpha = 1, beta = 0; // floats for fp16 too; with this beta, C is not read
  set_bias(plan, bias);
  check_cublas(api.cublasLtMatmul(products->handle, plan->description, &alpha, b->data, plan->layouts[A],
                                  a->data, plan->layouts[B], &beta, out->data, plan->layouts[OUT], out->data,
                                  plan->layouts[OUT], &plan->algorithm, gpu->workspace, WORKSPACE_BYTES,
                                  gpu->stream),
               "cublasLtMatmul");
  return true;
}

void products_multiply(Backend *self, Tensor *out, const Tensor *a, const Tensor *b, const Tensor *bias,
                       bool relu) {
  if (try_product(gpu_of(self), out, a, b, bias, relu))
    return;
  // Some shapes have an algorithm only without an epilogue.
  if (!try_product(gpu_of(self), out, a, b, NULL, false))
    engine_fail("cuBLASLt cannot multiply %s by %s", shape_text(a->shape), shape_text(b->shape));
  Program epilogue = {2, relu ? 2 : 1, {{POINT_ADD, 0, 1}, {POINT_RELU, RESULT(0), RESULT(0)}}};
  self->pointwise(self, &epilogue, (Operand[]){{out, 0}, {bias, 0}}, out);
}
