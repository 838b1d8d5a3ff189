#include "analyzers/classify/kernel_classes.h"
#include "tests/support/grid.h"
#include "tests/support/job.h"

// Model-labelled.
static const char *const KERNELS[][2] = {
    {"gemm",
     "sm90_xmma_gemm_bf16bf16_bf16f32_f32_nt_n_tilesize128x128x64_warpgroupsize1x1x1_execute_segment_k_off"},
    {"gemm", "void deep_gemm::sm90_fp8_gemm_1d2d_impl<0u, 4096u, 7168u>(float*, int*)"},
    {"gemm", "void marlin::Marlin<__half, 256, 1, 8, 8>(int4 const*, int4 const*)"},
    {"gemm",
     "_ZN7cutlass13device_kernelINS_4gemm6kernel13GemmUniversalIN4cute5tupleIJiiiiEEEEEEEvNT_6ParamsE"},
    {"gemm", "Custom_Cijk_Alik_Bljk_BBS_BH_Bias_HA_S_SAV_UserArgs_MT256x256x64"},
    {"gemm", "triton_tem_fused_addmm_gelu_3"},
    {"gemm", "_w8a8_block_fp8_matmul"},
    {"gemm", "fused_moe_kernel"},
    {"gemm", "void (anonymous namespace)::linear_backward_kernel<float>(float const*)"},
    {"elementwise", "void at::native::upsample_bilinear2d_backward_out_frame<float, float>(int)"},
    {"convolution",
     "void at::native::(anonymous namespace)::conv_depthwise2d_forward_kernel<3, float, int>(float)"},
    {"convolution",
     "void causal_conv1d_fwd_kernel<Causal_conv1d_fwd_kernel_traits<128, 4> >(ConvParamsBase)"},
    {"convolution", "Im3d2Col.kd"},
    {"attention",
     "void flash::flash_fwd_splitkv_combine_kernel<Flash_fwd_kernel_traits<128>, 4>(Flash_fwd_params)"},
    {"attention", "void flashinfer::BatchDecodeWithPagedKVCacheKernel<2u, 1u, 8u>(Params)"},
    {"attention", "void vllm::paged_attention_v2_reduce_kernel<unsigned short, 128>(unsigned short*)"},
    {"attention", "triton_tem_fused_flex_attention_backward_1"},
    {"attention", "_fwd_kernel_stage2"},
    {"normalization",
     "void transformer_engine::normalization::ln_fwd_tuned_kernel<Kernel_traits<float> >(Params)"},
    {"normalization", "triton_red_fused_add_native_layer_norm_4"},
    {"normalization", "_rms_norm_backward_kernel"},
    {"reduction",
     "void at::native::reduce_kernel<512, 1, at::native::ReduceOp<float, at::native::NormTwoOps> >(int)"},
    {"reduction", "void cudnn::ops::pooling_fw_4d_kernel<float, float>(cudnnTensorStruct)"},
    {"reduction", "void at::native::(anonymous namespace)::avg_pool2d_out_cuda_frame<float, float>(int)"},
    {"reduction", "liger_cross_entropy_kernel"},
    {"reduction", "input_reduce_fusion_3"},
    {"elementwise",
     "void at::native::vectorized_elementwise_kernel<4, at::native::CUDAFunctor_add<float> >(int)"},
    {"elementwise",
     "void Eigen::internal::EigenMetaKernel<Eigen::TensorEvaluator<Eigen::TensorCwiseBinaryOp<> > >(int)"},
    {"elementwise", "void fbgemm_gpu::_float_to_half_kernel<float>(float const*)"},
    {"elementwise", "triton_poi_fused_convolution_relu_2"},
    {"elementwise", "triton_poi_fused_all_reduce_nccl_0"},
    {"elementwise", "_swiglu_forward_kernel"},
    {"elementwise", "loop_add_fusion"},
    {"embedding",
     "void at::native::(anonymous namespace)::embedding_backward_feature_kernel<float, long>(long*)"},
    {"optimizer", "void multi_tensor_apply_kernel<TensorListMetadata<4>, AdamFunctor<float> >(int)"},
    {"optimizer", "void kOptimizerStatic8bit2StateBlockwise<float, 0, 256, 1>(float*)"},
    {"copy", "void "
             "at::native::unrolled_elementwise_kernel<at::native::direct_copy_kernel_cuda(at::"
             "TensorIteratorBase&)>(int)"},
    {"copy", "void fbgemm_gpu::permute_pooled_embs_kernel<float>(float const*)"},
    {"communication", "void vllm::cross_device_reduce_1stage<__nv_bfloat16, 8>(vllm::RankData*)"},
    {"communication", "void deep_ep::internode_ll::dispatch<true, 7168>(void*)"},
    {"communication", "void deep_ep::intranode::combine<__nv_bfloat16, 8>(int*)"},
    {"communication",
     "void flashinfer::trtllm_allreduce_fusion::allreduce_fusion_kernel_oneshot_lamport<1>(int)"},
    {"communication", "two_shot_all_reduce_kernel_inplace"},
    {"communication", "mscclKernel_Sum_hip_bfloat16_LL_false"},
    {"communication", "void rcclGenericKernel<2, false>(ncclDevComm*)"},
    {"other", "void moe::dispatch_tokens<float>(int)"},
    {"other", "void cub::DeviceRadixSortOnesweepKernel<Policy900, false, int>(int*)"},
};

Test(classes, a_name_alone_tells_the_class) {
  for (size_t i = 0; i < COUNT_OF(KERNELS); i++) {
    KernelClass class = classify_kernel(NULL, KERNELS[i][1], KIND_KERNEL, NULL);
    cr_expect(strcmp(class_name(NULL, class), KERNELS[i][0]) == 0, "%s: %s", class_name(NULL, class),
              KERNELS[i][1]);
    cr_expect_eq(kernel_is_communication(NULL, KERNELS[i][1], KIND_KERNEL), class == CLASS_COMMUNICATION);
  }
}

Test(classes, the_op_decides_where_the_name_cannot) {
  cr_expect_eq(classify_kernel(NULL, "ampere_sgemm_64x64_nn", KIND_KERNEL, "aten::cudnn_convolution"),
               CLASS_CONVOLUTION);
  cr_expect_eq(classify_kernel(NULL, "globalKernel", KIND_KERNEL, "aten::addmm"), CLASS_GEMM);
  cr_expect_eq(classify_kernel(NULL, "nchwToNhwcKernel", KIND_KERNEL, "aten::mm"), CLASS_CONVOLUTION);
  cr_expect_eq(classify_kernel(NULL, "Memset (Device)", KIND_MEMSET, "aten::mm"), CLASS_COPY);
}

static void write_trace(const char *file, const char *product, double duration) {
  begin_trace("");
  add_op("aten::mm", "", product, duration);
  add_op("aten::mm", "", "splitKreduce_kernel", 100);
  add_op("vllm::all_reduce", "", "void vllm::cross_device_reduce_2stage<half, 8>(int)", 300);
  add_op("my::exchange", "", "swap_halos", 100);
  end_trace(file);
}

Test(classes, every_command_goes_by_them) {
  write_trace("a.json", "nvjet_tst_128x256", 500);
  write_trace("b.json", "Cijk_Ailk_Bljk", 700);
  expect_text(OUTPUT("tracecsv kernels a.json --by class"),
              "class,calls,device_total_us,device_pct\ngemm,2,600.000,60.00\ncommunication,1,300.000,30.00\n"
              "other,1,100.000,10.00\n");
  expect_text(
      cell_of(OUTPUT("tracecsv diff a.json b.json --by class --metric device_total"), "gemm", "delta_us"),
      "200.000");
  expect_text(cell_of(OUTPUT("tracecsv a.json --by class"), "splitKreduce_kernel", "class"), "gemm");
  expect_text(OUTPUT("tracecsv gpu a.json --columns comm_us"), "comm_us\n300.000\n");
}

Test(classes, the_users_rules_come_first_however_the_file_is_saved) {
  const char *files[] = {
      "^swap_,communication\nsplitK.{1,9}_kernel,epilogue\n",
      BYTE_ORDER_MARK
      "Our kernels;\r\nRegex;Class\r\n;\r\n^swap_;Communication\r\nsplitK.{1,9}_kernel;epilogue\r\n",
      "# ours\n^swap_\tcommunication\n\n\"splitK.{1,9}_kernel\", epilogue",
      "class,regex\ncommunication,^swap_\nepilogue,\"splitK.{1,9}_kernel\"\n",
      "owner\tkernel\tclass\tnote\n\t^swap_\tcommunication\tours, for "
      "now\nme\tsplitK.{1,9}_kernel\tepilogue\n"};
  write_trace("a.json", "nvjet_tst_128x256", 500);
  for (size_t i = 0; i < COUNT_OF(files); i++) {
    write_file("classes.csv", files[i]);
    expect_text(
        OUTPUT("tracecsv kernels a.json --by class --classes classes.csv --columns class,device_total_us"),
        "class,device_total_us\ngemm,500.000\ncommunication,400.000\nepilogue,100.000\n");
  }
  expect_text(OUTPUT("tracecsv gpu a.json --classes classes.csv --columns comm_us"), "comm_us\n400.000\n");
}

Test(classes, a_bad_rule_is_refused_with_its_line) {
  write_trace("a.json", "nvjet", 500);
  write_file("lone.csv", "a,gemm\nb\n");
  write_file("regex.csv", "a,gemm\n\n(b,gemm\n");
  REFUSES("line 2", "tracecsv kernels a.json --classes lone.csv");
  REFUSES("line 3", "tracecsv kernels a.json --classes regex.csv");
  write_file("wide.csv", "class,regex\ngemm,a{1,2}\n");
  REFUSES("needs quotes", "tracecsv kernels a.json --classes wide.csv");
  REFUSES("missing.csv", "tracecsv kernels a.json --classes missing.csv");
}

Test(classes, short_names_name_the_kernel) {
  const char *names[][2] = {
      {"std::enable_if<(0>1)&&true, void>::type vllm::fused_add_rms_norm_kernel<c10::Half, 8>(c10::Half*)",
       "fused_add_rms_norm_kernel"},
      {"void at::native::vectorized_elementwise_kernel<4, at::native::CUDAFunctor_add<float> >(int)",
       "vectorized_elementwise_kernel<CUDAFunctor_add>"},
      {"_ZN5aiter24add_rmsnorm_quant_kernelIDF16bLi256EEEvPT_", "add_rmsnorm_quant_kernel"},
      {"void cutlass::Kernel2<cutlass_80_tensorop_s1688gemm_64x64_nn_align4>(Params)",
       "cutlass_80_tensorop_s1688gemm_64x64_nn_align4"},
      {"Cijk_Alik_Bljk_BBS_BH_Bias_HAS_SAV_UserArgs_MT256x224x64_MI16x16x1_SN_LDSB1_AFC1",
       "Cijk_Alik_Bljk_BBS_MT256x224x64"},
      {"triton_per_fused__unsafe_view_add_native_layer_norm_transpose_view_12",
       "triton_per_add_layer_norm_12"},
      {"void scan<float, 2>(float*)", "scan<float>"},
      {"void scan<int, 2>(int*)", "scan<int>"},
      {"Memcpy HtoD (Pinned -> Device)", "Memcpy HtoD (Pinned -> Device)"}};
  begin_trace("");
  for (size_t i = 0; i < COUNT_OF(names); i++)
    add_op("op", "", names[i][0], 10);
  end_trace("t.json");
  const char *csv = OUTPUT("tracecsv kernels t.json");
  for (size_t i = 0; i < COUNT_OF(names); i++)
    expect_text(cell_of(csv, names[i][0], "short_name"), names[i][1]);
}
