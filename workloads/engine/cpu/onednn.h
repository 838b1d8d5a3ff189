// The calls that oneDNN 2 and 3 spell differently.
#pragma once

#include "base/memory.h"

#include <dnnl.h>

#if DNNL_VERSION_MAJOR >= 3

typedef dnnl_memory_desc_t Layout;
typedef const_dnnl_memory_desc_t BorrowedLayout;

#define layout_with_strides dnnl_memory_desc_create_with_strides
#define layout_with_tag dnnl_memory_desc_create_with_tag
#define layout_free dnnl_memory_desc_destroy
#define describe_matmul dnnl_matmul_primitive_desc_create
#define append_relu(steps) dnnl_post_ops_append_eltwise(steps, dnnl_eltwise_relu, 0, 0)
#define append_sum(steps) dnnl_post_ops_append_sum(steps, 1, 0, dnnl_data_type_undef)

#else

typedef dnnl_memory_desc_t *Layout;
typedef const dnnl_memory_desc_t *BorrowedLayout;

#define layout_with_strides(layout, ...) \
  dnnl_memory_desc_init_by_strides(*(layout) = NEW_ARRAY(dnnl_memory_desc_t, 1), __VA_ARGS__)
#define layout_with_tag(layout, ...) \
  dnnl_memory_desc_init_by_tag(*(layout) = NEW_ARRAY(dnnl_memory_desc_t, 1), __VA_ARGS__)
#define layout_free free
#define append_relu(steps) dnnl_post_ops_append_eltwise(steps, 1, dnnl_eltwise_relu, 0, 0)
#define append_sum(steps) dnnl_post_ops_append_sum(steps, 1)

static inline dnnl_status_t describe_matmul(dnnl_primitive_desc_t *description, dnnl_engine_t engine,
                                            BorrowedLayout a, BorrowedLayout b, BorrowedLayout bias,
                                            BorrowedLayout out, const_dnnl_primitive_attr_t attributes) {
  dnnl_matmul_desc_t matmul;
  dnnl_status_t status = dnnl_matmul_desc_init(&matmul, a, b, bias, out);
  return status ? status : dnnl_primitive_desc_create(description, &matmul, attributes, engine, NULL);
}

#endif
