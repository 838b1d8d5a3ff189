// cuBLASLt: D = epilogue(alpha op(A) op(B)), in column-major order. It has no epilogue for a single row, so
// that the back end's way round such a refusal runs too.
#include "base/text.h"
#include "tests/cuda/emulator/emulator.h"
#include "tests/cuda/emulator/values.h"

#include <cublasLt.h>

typedef struct {
  int32_t transposes_a, transposes_b;
  uint32_t epilogue;
  const void *bias;
} Description;

typedef struct {
  Dtype dtype;
  int32_t batch;
  int64_t rows, columns, leading, batch_stride;
} Layout;

// The heuristic's algorithm is a copy of this: it holds only for what was promised.
typedef struct {
  uint64_t workspace_bytes;
  uint32_t alignments[4], reductions;
} Preference;

static cublasStatus_t set(void *field, size_t field_bytes, const void *value, size_t bytes) {
  RULE(bytes == field_bytes);
  memcpy(field, value, bytes);
  return CUBLAS_STATUS_SUCCESS;
}

#define SET(field) set(&(field), sizeof(field), buf, sizeInBytes)

static cublasStatus_t create(void *handle, const void *value, size_t bytes) {
  *(void **)handle = NEW_ARRAY(char, bytes);
  return set(*(void **)handle, bytes, value, bytes);
}

static cublasStatus_t destroy(void *handle) {
  free(handle);
  return CUBLAS_STATUS_SUCCESS;
}

const char *cublasLtGetStatusString(cublasStatus_t status) {
  return "an emulated error";
}

cublasStatus_t cublasLtCreate(cublasLtHandle_t *lightHandle) {
  return create(lightHandle, "", 1);
}

cublasStatus_t cublasLtDestroy(cublasLtHandle_t lightHandle) {
  return destroy(lightHandle);
}

cublasStatus_t cublasLtMatmulDescCreate(cublasLtMatmulDesc_t *matmulDesc, cublasComputeType_t computeType,
                                        cudaDataType_t scaleType) {
  RULE(computeType == CUBLAS_COMPUTE_32F && scaleType == CUDA_R_32F);
  return create(matmulDesc, &(Description){.epilogue = CUBLASLT_EPILOGUE_DEFAULT}, sizeof(Description));
}

cublasStatus_t cublasLtMatmulDescSetAttribute(cublasLtMatmulDesc_t matmulDesc,
                                              cublasLtMatmulDescAttributes_t attr, const void *buf,
                                              size_t sizeInBytes) {
  Description *self = (Description *)matmulDesc;
  return attr == CUBLASLT_MATMUL_DESC_TRANSA         ? SET(self->transposes_a)
         : attr == CUBLASLT_MATMUL_DESC_TRANSB       ? SET(self->transposes_b)
         : attr == CUBLASLT_MATMUL_DESC_EPILOGUE     ? SET(self->epilogue)
         : attr == CUBLASLT_MATMUL_DESC_BIAS_POINTER ? SET(self->bias)
                                                     : CUBLAS_STATUS_INVALID_VALUE;
}

cublasStatus_t cublasLtMatmulDescDestroy(cublasLtMatmulDesc_t matmulDesc) {
  return destroy(matmulDesc);
}

cublasStatus_t cublasLtMatrixLayoutCreate(cublasLtMatrixLayout_t *matLayout, cudaDataType type, uint64_t rows,
                                          uint64_t cols, int64_t ld) {
  RULE(ld >= (int64_t)rows && (type == CUDA_R_16F || type == CUDA_R_16BF || type == CUDA_R_32F));
  return create(matLayout,
                &(Layout){type == CUDA_R_16F    ? FLOAT16
                          : type == CUDA_R_16BF ? BFLOAT16
                                                : FLOAT32,
                          1, (int64_t)rows, (int64_t)cols, ld, 0},
                sizeof(Layout));
}

cublasStatus_t cublasLtMatrixLayoutSetAttribute(cublasLtMatrixLayout_t matLayout,
                                                cublasLtMatrixLayoutAttribute_t attr, const void *buf,
                                                size_t sizeInBytes) {
  Layout *self = (Layout *)matLayout;
  return attr == CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT            ? SET(self->batch)
         : attr == CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET ? SET(self->batch_stride)
                                                               : CUBLAS_STATUS_INVALID_VALUE;
}

cublasStatus_t cublasLtMatrixLayoutDestroy(cublasLtMatrixLayout_t matLayout) {
  return destroy(matLayout);
}

cublasStatus_t cublasLtMatmulPreferenceCreate(cublasLtMatmulPreference_t *pref) {
  return create(pref, &(Preference){0, {256, 256, 256, 256}, CUBLASLT_REDUCTION_SCHEME_MASK},
                sizeof(Preference));
}

cublasStatus_t cublasLtMatmulPreferenceSetAttribute(cublasLtMatmulPreference_t pref,
                                                    cublasLtMatmulPreferenceAttributes_t attr,
                                                    const void *buf, size_t sizeInBytes) {
  Preference *self = (Preference *)pref;
  unsigned matrix = attr - CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES;
  return attr == CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES     ? SET(self->workspace_bytes)
         : attr == CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK ? SET(self->reductions)
         : matrix < COUNT_OF(self->alignments)                ? SET(self->alignments[matrix])
                                                              : CUBLAS_STATUS_INVALID_VALUE;
}

cublasStatus_t cublasLtMatmulPreferenceDestroy(cublasLtMatmulPreference_t pref) {
  return destroy(pref);
}

cublasStatus_t cublasLtMatmulAlgoGetHeuristic(cublasLtHandle_t lightHandle,
                                              cublasLtMatmulDesc_t operationDesc,
                                              cublasLtMatrixLayout_t Adesc, cublasLtMatrixLayout_t Bdesc,
                                              cublasLtMatrixLayout_t Cdesc, cublasLtMatrixLayout_t Ddesc,
                                              cublasLtMatmulPreference_t preference, int requestedAlgoCount,
                                              cublasLtMatmulHeuristicResult_t heuristicResultsArray[],
                                              int *returnAlgoCount) {
  if (((Layout *)Ddesc)->rows == 1 && ((Description *)operationDesc)->epilogue != CUBLASLT_EPILOGUE_DEFAULT)
    return CUBLAS_STATUS_NOT_SUPPORTED;
  memcpy(&heuristicResultsArray->algo, preference, sizeof(Preference));
  *returnAlgoCount = 1;
  return heuristicResultsArray->state = CUBLAS_STATUS_SUCCESS;
}

// An operand after its transposition.
typedef struct {
  const void *data;
  int64_t rows, columns, row_stride, column_stride, batch_stride;
} Operand;

static Operand operand_of(const void *data, const Layout *layout, bool is_transposed) {
  return is_transposed
             ? (Operand){data, layout->columns, layout->rows, layout->leading, 1, layout->batch_stride}
             : (Operand){data, layout->rows, layout->columns, 1, layout->leading, layout->batch_stride};
}

static int64_t index_of(const Operand *operand, int64_t sample, int64_t row, int64_t column) {
  return sample * operand->batch_stride + row * operand->row_stride + column * operand->column_stride;
}

typedef struct {
  Description description;
  Operand a, b, d;
  int32_t batch;
  Dtype dtype;
} Product;

static double element(const Product *self, int64_t sample, int64_t row, int64_t column) {
  uint32_t epilogue = self->description.epilogue;
  double total = epilogue & CUBLASLT_EPILOGUE_BIAS ? value_at(self->description.bias, self->dtype, row) : 0;
  for (int64_t i = 0; i < self->a.columns; i++)
    total += value_at(self->a.data, self->dtype, index_of(&self->a, sample, row, i)) *
             value_at(self->b.data, self->dtype, index_of(&self->b, sample, i, column));
  return (epilogue & CUBLASLT_EPILOGUE_RELU) && total < 0 ? 0 : total;
}

static void multiply(void *arguments) {
  const Product *self = arguments;
  for (int64_t sample = 0; sample < self->batch; sample++)
    for (int64_t column = 0; column < self->d.columns; column++)
      for (int64_t row = 0; row < self->d.rows; row++)
        set_value_at((void *)self->d.data, self->dtype, index_of(&self->d, sample, row, column),
                     element(self, sample, row, column));
}

cublasStatus_t cublasLtMatmul(cublasLtHandle_t lightHandle, cublasLtMatmulDesc_t computeDesc,
                              const void *alpha, const void *A, cublasLtMatrixLayout_t Adesc, const void *B,
                              cublasLtMatrixLayout_t Bdesc, const void *beta, const void *C,
                              cublasLtMatrixLayout_t Cdesc, void *D, cublasLtMatrixLayout_t Ddesc,
                              const cublasLtMatmulAlgo_t *algo, void *workspace, size_t workspaceSizeInBytes,
                              cudaStream_t stream) {
  const Description *description = (Description *)computeDesc;
  const Layout *a = (Layout *)Adesc, *b = (Layout *)Bdesc, *d = (Layout *)Ddesc;
  Product product = {*description,
                     operand_of(A, a, description->transposes_a),
                     operand_of(B, b, description->transposes_b),
                     operand_of(D, d, false),
                     d->batch,
                     d->dtype};
  RULE(product.a.rows == d->rows && product.a.columns == product.b.rows && product.b.columns == d->columns);
  RULE(a->batch == d->batch && b->batch == d->batch && a->dtype == d->dtype && b->dtype == d->dtype);
  RULE(*(const float *)alpha == 1 && *(const float *)beta == 0);

  Preference promised;
  memcpy(&promised, algo, sizeof promised);
  const void *matrices[] = {A, B, C, D};
  for (size_t i = 0; i < COUNT_OF(matrices); i++)
    RULE((uintptr_t)matrices[i] % promised.alignments[i] == 0);
  // The other schemes add up the parts of a split sum in the dtype of the output.
  RULE(!is_narrow(d->dtype) || (promised.reductions & ~CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE) == 0);
  RULE((uintptr_t)workspace % 256 == 0 && workspaceSizeInBytes >= promised.workspace_bytes);
  enqueue("cuLaunchKernelEx", CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, multiply, &product, sizeof product);
  name_last_kernel("library_gemm_kernel");
  return CUBLAS_STATUS_SUCCESS;
}
