// Attention in fp16 or bf16 by cuDNN, which reads the query, key and value in place through their strides.
#pragma once

#include "workloads/engine/cuda/gpu.h"
#include "workloads/engine/cuda/kernels/jobs.h"

// False, with nothing done, if the job is not for cuDNN or cuDNN is missing.
bool fused_attention_run(Gpu *gpu, const AttentionJob *job);
void fused_attention_close(Gpu *gpu);

// Has cuDNN check the job's description, which takes no GPU. False if cuDNN is missing or refuses it.
bool fused_attention_is_valid(const AttentionJob *job, Error *error);
