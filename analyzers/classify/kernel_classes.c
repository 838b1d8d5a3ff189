#include "analyzers/classify/kernel_classes.h"

#include "analyzers/classify/name_words.h"
#include "analyzers/classify/signature.h"

// All patterns here are those of name_words.h.

// A bare reduce, gather, combine or dispatch is local work. So is what Inductor generates, though it is named
// after the collectives that it feeds.
static const char COMMUNICATION[] =
    "nccl rccl msccl oneccl nvshmem crossdevicereduce multimem. oneshot*allreduce twoshot*allreduce "
    "allreduce*oneshot allreduce*twoshot allreducefusion quickreduce deepep*internode deepep*intranode "
    "ep.internode ep.intranode mnnvl*allreduce userbuffers moea2a moealltoall";
static const char NOT_COMMUNICATION[] = "^triton.";

// A rule holds if each of its lists has a match.
typedef struct {
  KernelClass class;
  const char *function; // with its namespaces
  const char *anywhere; // in the whole name
  const char *op;
} Rule;

static const char GENERIC[] = "*elementwise", GENERATED_MAP[] = "^tritonpoi",
                  GENERATED_SUM[] = "^tritonred ^tritonper ^tritonspl",
                  NORMS[] = "layernorm batchnorm groupnorm instancenorm *rmsnorm",
                  PRODUCTS[] = "*gemm *gemv *matmul nvjet cijk cublas rocblas *xmma splitk";

// The first rule that holds wins. A kernel that none fits gets a second try, with its template arguments
// taken for its function, since launchers such as cutlass::Kernel name the work there.
static const Rule RULES[] = {
    // Compilers name a kernel after its kind, and then after every op that it touches.
    {CLASS_ELEMENTWISE, .function = GENERATED_MAP},
    {CLASS_NORMALIZATION, .function = GENERATED_SUM, .anywhere = NORMS},
    {CLASS_REDUCTION, .function = GENERATED_SUM},
    {CLASS_OPTIMIZER, .function = "^tritonfor"},
    {CLASS_ATTENTION, .function = "^tritontem*attention ^triton*flexattention ^triton*flexdecoding"},
    {CLASS_CONVOLUTION, .function = "^tritontem*convolution"},
    {CLASS_GEMM, .function = "^tritontem ^tritonmm ^tritonbmm"},

    // PyTorch's generic kernels say what they do in a template argument.
    {CLASS_COPY, .function = GENERIC, .anywhere = "directcopy copydevicetodevice copykernel copyscalarfunc"},
    {CLASS_NORMALIZATION, .function = GENERIC, .anywhere = NORMS},
    {CLASS_ELEMENTWISE, .function = GENERIC},
    {CLASS_OPTIMIZER, .function = "multitensorapply"},
    {CLASS_REDUCTION, .function = "native.reducekernel"},
    {CLASS_REDUCTION, .function = "eigenmetakernel", .anywhere = "tensorreductionop"},
    {CLASS_ELEMENTWISE, .function = "eigenmetakernel"},

    {CLASS_EMBEDDING, .function = "splitembedding embeddingbag nbit*embedding"},
    {CLASS_COPY, .function =
                     "reshapeandcache storekv setkvbuffer setmlakv concatandcache copyblocks swapblocks "
                     "appendpagedkv catarray copybuffer fillbuffer"},
    {CLASS_ELEMENTWISE, .function = "actandmul siluandmul geluandmul gelutanhandmul rotary mrope"},
    {CLASS_NORMALIZATION, .function = "^flashinfer*norm"},
    {CLASS_ATTENTION,
     .function = "attention attn *fmha sdpa flash. flashfwd flashbwd flashmla mha. mla. pagedkv raggedkv "
                 "withkvcache mergestates pafwd pabf16 padecode cudnn.fusion*dq cudnn*dotdoo cudnn*rearrange "
                 "^fwdkernel ^bwdkernel ^bwdpreprocess ^fwdgroupedkernel reducesegments"},

    {CLASS_NORMALIZATION,
     .function =
         "layernorm batchnorm groupnorm instancenorm *rmsnorm weightnorm l2norm qknorm bnfw bnbw lnfwd lnbwd "
         "gammabeta rowwisemoments computeinternalgradients computefusedparams compute*backwardfusedparams "
         "cucomputegradinput"},
    {CLASS_REDUCTION, .function = "*pool. *pooling"},
    {CLASS_CONVOLUTION,
     .function =
         "conv. convol conv1d conv2d conv3d fprop dgrad wgrad winograd implicitgemm ^igemm.fwd ^igemm.bwd "
         "^igemm.wrw im2col col2im im2d2col im3d2col col2im2d col2im3d vol2col col2vol depthwise *scudnn "
         "*hcudnn *dcudnn "
         "*icudnn 884cudnn 1688cudnn 16816cudnn caskcudnn caskplugin nchwtonhwc nhwctonchw nhwcaddpadding "
         "nchwaddpadding fft2d flipfilter pointwisemultandsumcomplex cudnn*tensortransform "
         "cudnn*converttensor cudnn*scalepackedtensor cudnn*reducewgrad"},

    // Libraries run convolutions and attention as products, so there the op decides.
    {CLASS_CONVOLUTION, .anywhere = PRODUCTS, .op = "convolution conv1d conv2d conv3d convtranspose"},
    {CLASS_ATTENTION, .anywhere = PRODUCTS, .op = "^aten*attentionforward ^aten*attentionbackward"},
    {CLASS_GEMM,
     .function = "*gemm *gemv *matmul nvjet cijk cublas rocblas *xmma splitk mm. bmm. addmm marlin machete "
                 "fusedmoekernel fmoe wvsplitk llmm syrk trsm mulmat linearforward linearbackward"},

    {CLASS_OPTIMIZER, .function = "adam sgd adagrad rmsprop adafactor lamb. lion. optimizer ampupdatescale"},
    {CLASS_EMBEDDING, .function = "embedding indexselect vectorizedgather computegradweight sumandscatter "
                                  "krnpartial boundscheckindices"},
    {CLASS_GEMM, .function = "^dotkernel ^reduce1block ^scalkernel", .anywhere = "cublas"},
    {CLASS_OTHER, .function = "routing moealign moesorting moe*finalize *sort"},
    {CLASS_REDUCTION,
     .function =
         "reduc *softmax scan cumsum argmax argmin topk sum. mean. norm. nllloss nllcriterion crossentropy "
         "histogram welford"},
    {CLASS_COPY, .function = "copy memcpy memset transpose permute concat gather scatter pad. padding"},
    {CLASS_ELEMENTWISE,
     .function = "pointwise dropout activation *silu *gelu *relu *swiglu *geglu sigmoid tanh rope. *quant "
                 "cast. convert "
                 "tofloat floatto upsample fill. clamp add. mul. scale. bias optensor subtensorop tril triu "
                 "arange *axpy loop*fusion"},
};

// Where the name tells nothing.
static const Rule OP_RULES[] = {
    {CLASS_CONVOLUTION, .op = "^aten*convolution ^aten.conv. ^aten.conv1d ^aten.conv2d ^aten.conv3d"},
    {CLASS_ATTENTION, .op = "^aten*attention ^flashattn"},
    {CLASS_GEMM, .op = "^aten*mm. ^aten.mv. ^aten.addmv ^aten.matmul ^aten.linear."},
    {CLASS_NORMALIZATION, .op = "^aten*layernorm ^aten*batchnorm ^aten*groupnorm ^aten*rmsnorm"},
    {CLASS_EMBEDDING, .op = "^aten*embedding"},
    {CLASS_OPTIMIZER, .op = "^optimizerstep ^aten.foreach"},
    {CLASS_COPY, .op = "^aten.copy. ^aten.cat."},
};

static bool find_class(const Rule *rules, size_t count, const NameWords *function, const NameWords *whole,
                       const NameWords *op, KernelClass *class) {
  for (const Rule *rule = rules; rule < rules + count; rule++) {
    if ((!rule->op || name_words_match(op, rule->op)) &&
        (!rule->function || name_words_match(function, rule->function)) &&
        (!rule->anywhere || name_words_match(whole, rule->anywhere))) {
      *class = rule->class;
      return true;
    }
  }
  return false;
}

// What is settled before the table is looked at.
static bool find_first(const ClassRules *rules, const char *name, Kind kind, NameWords *whole,
                       KernelClass *class) {
  for (size_t i = 0; rules && i < rules->list.count; i++) {
    *class = rules->list.items[i].class;
    if (pattern_matches(&rules->list.items[i].pattern, name))
      return true;
  }
  *class = kind == KIND_KERNEL ? CLASS_COMMUNICATION : CLASS_COPY;
  if (kind != KIND_KERNEL)
    return true;
  name_words_init(whole, slice_of(name));
  return name_words_match(whole, COMMUNICATION) && !name_words_match(whole, NOT_COMMUNICATION);
}

bool kernel_is_communication(const ClassRules *rules, const char *name, Kind kind) {
  NameWords whole;
  KernelClass class;
  return find_first(rules, name, kind, &whole, &class) && class == CLASS_COMMUNICATION;
}

KernelClass classify_kernel(const ClassRules *rules, const char *name, Kind kind, const char *op) {
  NameWords whole, function, details, op_words;
  KernelClass class;
  if (find_first(rules, name, kind, &whole, &class))
    return class;
  Buffer spare = {0};
  Signature signature;
  signature_parse(name, &spare, &signature);
  // FBGEMM has all kinds of kernels, whatever its name suggests.
  name_words_init(&function, slice_starts_with(signature.qualified, "fbgemm") ? signature.function
                                                                              : signature.qualified);
  name_words_init(&details, signature.details);
  name_words_init(&op_words, slice_of(op ? op : ""));
  vec_free(&spare);
  bool found = find_class(RULES, COUNT_OF(RULES), &function, &whole, &op_words, &class) ||
               find_class(RULES, COUNT_OF(RULES), &details, &whole, &op_words, &class) ||
               find_class(OP_RULES, COUNT_OF(OP_RULES), &function, &whole, &op_words, &class);
  return found ? class : CLASS_OTHER;
}
