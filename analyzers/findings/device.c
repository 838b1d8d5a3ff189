// Findings about the device's work.
#include "analyzers/findings/rules.h"

static const char *advice_on_fusing(const Evidence *evidence) {
  return SUITED(
      evidence, .any = "Fuse those kernels into fewer, by hand or with a compiler.",
      .pytorch =
          evidence->platform.is_server
              ? "Turn on the server's compilation of the model, which fuses such kernels."
          : has_span(evidence->diagnosis, "Torch-Compiled|CompiledFunction")
              ? "torch.compile is in use already: run with TORCH_LOGS=graph_breaks to see what it leaves out."
              : "Compile that code with torch.compile, which fuses such kernels.",
      .jax = "Put that code under one jax.jit, which fuses such kernels.",
      .tensorflow = "Compile that code with tf.function(jit_compile=True), which fuses such kernels.");
}

bool find_tiny_kernels(const Evidence *evidence, Finding *finding) {
  enum { MANY_KERNELS = 50 };
  double spared = per_step(evidence, culprit_totals(evidence, finding->fix)[CULPRIT_CALLS]);
  const Cell *worst = culprit_at(evidence, finding->fix, 0);
  add_words(&finding->title, "The work is split into many tiny kernels");
  add_words(
      &finding->evidence,
      "%C kernels %S take under 10 us and follow another such, which they could be fused with. They come "
      "from ",
      spared, each_step(evidence));
  list_culprits(&finding->evidence, evidence, finding->fix);
  add_words(&finding->evidence, ", among others.");
  add_words(&finding->advice,
            worst[CULPRIT_PLACE].text && starts_with(worst[CULPRIT_PLACE].text, "Optimizer.step")
                ? "Create the optimizer with fused=True."
                : advice_on_fusing(evidence));
  return spared >= MANY_KERNELS;
}

bool find_fp32_products(const Evidence *evidence, Finding *finding) {
  add_words(&finding->title, "Matrix products run in fp32, without the tensor cores");
  add_words(&finding->evidence, "Products and convolutions in plain fp32 take %T %S",
            per_step(evidence, culprit_totals(evidence, finding->fix)[CULPRIT_AMOUNT]), each_step(evidence));
  list_culprits_after(&finding->evidence, evidence, finding->fix, "in");
  add_words(&finding->evidence, ". The gain is for tensor cores that run them three times as fast.");
  add_words(&finding->advice,
            SUITED(evidence, .any = "Compute those products in bfloat16, float16 or TF32.",
                   .pytorch = "Run the model under torch.autocast with bfloat16 or float16.",
                   .jax = "Cast the inputs of those products to jnp.bfloat16.",
                   .tensorflow = "Call keras.mixed_precision.set_global_policy(\"mixed_float16\")."));
  return true;
}

bool find_unfused_attention(const Evidence *evidence, Finding *finding) {
  add_words(&finding->title, "Attention is unfused");
  add_words(&finding->evidence,
            "Between two batched products, the whole score matrix goes through memory for ");
  list_culprits(&finding->evidence, evidence, finding->fix);
  add_words(&finding->evidence, ". A fused kernel saves at least that.");
  add_words(&finding->advice,
            "Call torch.nn.functional.scaled_dot_product_attention, as nn.MultiheadAttention "
            "does with need_weights=False.");
  return true;
}

// A single wait may be behind work that was launched before the recording, on another stream.
bool find_held_queue(const Evidence *evidence, Finding *finding) {
  static const char *const TOOLS[] = {
      [RUNTIME_OTHER] = "", [RUNTIME_CUDA] = " (nvidia-smi)", [RUNTIME_HIP] = " (rocm-smi)"};
  const Cell *all = culprit_totals(evidence, finding->fix), *worst = culprit_at(evidence, finding->fix, 0);
  const char *device = evidence->platform.device, *tool = TOOLS[evidence->platform.runtime];
  bool is_once = worst[CULPRIT_CALLS].number <= (int64_t)evidence->summary->traces.count &&
                 percent(worst[CULPRIT_AMOUNT].number, all[CULPRIT_AMOUNT].number) > 90;
  add_words(&finding->title, "The %S is idle though its next work is queued", device);
  add_words(&finding->evidence, "For %T %S it runs nothing that the trace shows",
            per_step(evidence, all[CULPRIT_AMOUNT]), each_step(evidence));
  list_culprits_after(&finding->evidence, evidence, finding->fix, "before the work of");
  add_words(&finding->evidence, ". A faster host would not help.");
  if (is_once)
    add_words(&finding->evidence, " That is a single wait, which may be for work from before the recording.");
  add_words(
      &finding->advice,
      is_once ? "Record more steps; if the wait comes back, look for another process on this %S%S."
              : "Look for another process on this %S%S; if there is none, the profiler has missed some work.",
      device, tool);
  return true;
}

bool find_backlog(const Evidence *evidence, Finding *finding) {
  add_words(&finding->title, "The recording starts while the %S is behind", evidence->platform.device);
  const Cell *first = culprit_at(evidence, finding->fix, 0);
  add_words(
      &finding->evidence,
      "The first work, that of %W, starts %T after its launch, behind work that the trace does not hold. "
      "The step itself is shorter by the gain.",
      first, (double)first[CULPRIT_AMOUNT].number / (double)first[CULPRIT_CALLS].number);
  add_words(&finding->advice, "%S before the profiler starts, or record more steps.",
            SUITED(evidence, .any = "Wait for the device", .pytorch = "Call torch.cuda.synchronize()",
                   .jax = "Call jax.block_until_ready()"));
  return true;
}

static Fix best_roof(const Forecast *forecast) {
  Fix best = FIX_GEMM_AT_ROOF;
  for (Fix fix = best; fix <= FIX_ELEMENTWISE_AT_ROOF; fix++)
    best = forecast_gain(forecast, fix) > forecast_gain(forecast, best) ? fix : best;
  return best;
}

// Only where the kernels are the limit, so that one class at its roof gains much. Decoding is bound by
// memory, and its MFU says nothing.
bool find_low_mfu(const Evidence *evidence, Finding *finding) {
  enum { LOW_MFU_PCT = 25, LEAST_GAIN_PCT = 15 };
  const Summary *summary = evidence->summary;
  Fix fix = best_roof(evidence->forecast);
  double step = (double)evidence->forecast->before,
         devices =
             fmax((double)summary->records[RECORDS_OF_DEVICES].row_count / (double)summary->traces.count, 1),
         mfu = 100 * per_step(evidence, culprit_totals(evidence, FIX_FULL_MFU)[CULPRIT_AMOUNT]) / devices /
               step;
  finding->gain = forecast_gain(evidence->forecast, fix);
  if (mfu >= LOW_MFU_PCT || percent(finding->gain, evidence->forecast->before) < LEAST_GAIN_PCT ||
      summary->step_type == TYPE_DECODE || !culprit_totals(evidence, fix))
    return false;
  add_words(&finding->title, "The GPU is busy, but its MFU is %S %P", mfu < 1 ? "under" : "only",
            fmax(mfu, 1));
  add_words(&finding->evidence,
            "The gain is that of %S, where each op takes what its arithmetic or its memory traffic "
            "must, which no real kernel reaches. Most time goes to ",
            FIX_NAMES[fix]);
  list_culprits(&finding->evidence, evidence, fix);
  add_words(&finding->evidence, ".");
  add_words(&finding->advice,
            fix == FIX_GEMM_AT_ROOF || fix == FIX_ATTENTION_AT_ROOF
                ? "Use a larger batch; tracecsv roofline --by shape shows which shapes are slow."
            : fix == FIX_CONVOLUTION_AT_ROOF
                ? evidence->platform.runtime == RUNTIME_HIP
                      ? "Convert the model and its inputs to memory_format=torch.channels_last, and set "
                        "PYTORCH_MIOPEN_SUGGEST_NHWC=1."
                      : "Convert the model and its inputs to memory_format=torch.channels_last."
                : advice_on_fusing(evidence));
  return true;
}
