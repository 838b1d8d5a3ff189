#include "workloads/engine/cpu/kernels/kernels.h"

void FOR_THIS_SET(cpu_kernels)(Backend *backend) {
  FOR_THIS_SET(add_pointwise)(backend);
  FOR_THIS_SET(add_products)(backend);
  FOR_THIS_SET(add_attention)(backend);
  FOR_THIS_SET(add_rows)(backend);
  FOR_THIS_SET(add_convolution)(backend);
  FOR_THIS_SET(add_pooling)(backend);
  FOR_THIS_SET(add_training)(backend);
}
