#include "analyzers/classify/op_roles.h"

#include "analyzers/classify/step_names.h"
#include "base/text.h"

#include <fnmatch.h>
#include <stdio.h>

#define ONLY(the_role) \
  { .role = (the_role) }
#define LAYER(kind) \
  { .role = ROLE_MODEL, .layer = (kind) }
#define WEIGHTED(kind, data, weight, is_transposed) \
  { ROLE_MODEL, (kind), (data), (weight), (is_transposed) }

// Shell patterns, joined by `|`. The first row that matches counts.
static const struct {
  const char *names;
  OpInfo info;
} OPS[] = {
    {"autograd::engine::evaluate_function: "
     "*|torch::autograd::AccumulateGrad|*[a-z]Backward|*[a-z]Backward[0-9]",
     ONLY(ROLE_BACKWARD)},
    {"torch.distributed.ddp.reducer::copy_bucket_to_grad|FSDP::root_post_backward_callback*",
     ONLY(ROLE_BACKWARD_TAIL)},
    {"*_backward|*_backward_*", ONLY(ROLE_NONE)},
    {"enumerate(DataLoader)#*|enumerate(DataPipe)#*|?pl??profile?*dataloader_next|?pl??profile?*.val_next|"
     "?pl??profile?*.test_next|?pl??profile?*.predict_next",
     ONLY(ROLE_FETCH)},
    {"*DataParallel.forward|FSDP::root_pre_forward*|?pl??module?*|nn.Module: *", ONLY(ROLE_MODULE)},
    {"Optimizer.step#*", ONLY(ROLE_UPDATE)},
    {"Optimizer.zero_grad#*", ONLY(ROLE_ZERO_GRAD)},
    {"aten::ones_like", ONLY(ROLE_SEED)},
    {"Torch-Compiled Region*|CompiledFunction|cudaGraphLaunch*|hipGraphLaunch", ONLY(ROLE_COMPILED)},
    {"aten::rand|aten::randn|aten::randint|aten::randn_like|aten::item|aten::argmax|aten::multinomial|"
     "cudaDeviceSynchronize|hipDeviceSynchronize",
     ONLY(ROLE_BREAK)},

    {"aten::embedding|aten::embedding_bag", WEIGHTED(LAYER_EMBEDDING, 1, 0, true)},
    {"aten::linear|mkldnn::_linear_pointwise|fused::linear*", WEIGHTED(LAYER_PRODUCT, 0, 1, false)},
    {"aten::addmm|aten::_addmm_activation", WEIGHTED(LAYER_PRODUCT, 1, 2, true)},
    {"aten::mm|aten::_scaled_mm*|aten::_int_mm", WEIGHTED(LAYER_PRODUCT, 0, 1, true)},
    {"aten::matmul|aten::bmm|aten::baddbmm|aten::einsum|aten::_grouped_mm|quantized::linear*",
     LAYER(LAYER_PRODUCT)},
    {"aten::conv_transpose?d", WEIGHTED(LAYER_CONVOLUTION, 0, 1, true)},
    {"aten::conv?d|aten::convolution|aten::_convolution|mkldnn::_convolution_pointwise*",
     WEIGHTED(LAYER_CONVOLUTION, 0, 1, false)},
    {"*::*attention*|flash_attn*::*|aten::_transformer_encoder_layer_fwd|aten::softmax|aten::_softmax|aten::"
     "lstm*|"
     "aten::gru*|aten::rnn_*",
     LAYER(LAYER_ATTENTION)},
    {"aten::*layer_norm|aten::*batch_norm*|aten::*group_norm|aten::*rms_norm|aten::instance_norm|aten::*relu|"
     "aten::*relu_|aten::gelu|aten::silu|aten::silu_|aten::sigmoid|aten::tanh|aten::log_softmax|aten::*_loss|"
     "aten::nll_loss_nd|aten::binary_cross_entropy*|quantized::conv*",
     LAYER(LAYER_OTHER)},
};

static bool matches_any(const char *patterns, const char *name) {
  char pattern[64];
  for (Slice rest = slice_of(patterns), item; slice_split(&rest, '|', &item);) {
    if (strncmp(item.begin, name, strcspn(item.begin, "*?[\\|")) != 0) // nearly all fail on their plain start
      continue;
    snprintf(pattern, sizeof pattern, "%.*s", (int)slice_length(item), item.begin);
    if (fnmatch(pattern, name, 0) == 0)
      return true;
  }
  return false;
}

OpInfo op_info(const char *name) {
  if (server_step_parse(name, &(ServerStep){0}))
    return (OpInfo)ONLY(ROLE_SERVER_STEP);
  if (starts_with(name,
                  "ProfilerStep#")) // each step has a name of its own, so trying all patterns would add up
    return (OpInfo)ONLY(ROLE_NONE);
  for (size_t i = 0; i < COUNT_OF(OPS); i++)
    if (matches_any(OPS[i].names, name))
      return OPS[i].info;
  return (OpInfo)ONLY(ROLE_NONE);
}
