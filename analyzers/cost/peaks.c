#include "analyzers/cost/peaks.h"

#include "analyzers/classify/name_words.h"

#include <math.h>

// The first row whose patterns (see name_words.h) match wins. Data sheets often give the rates with sparsity,
// which are twice these. A row without figures keeps a variant from being taken for the GPU that it is named
// after.
static const struct {
  const char *patterns;
  Peaks peaks;
} GPUS[] = {
    {"mig. h100nvl a10g. maxq", {0}},
    //                        fp32, tf32, fp16, bf16, fp8, int8, fp4     GB/s
    {"gb300.", {"GB300", {80, 1250, 2500, 2500, 5000}, 8000}},
    {"b300.", {"B300", {80, 1125, 2250, 2250, 4500}, 8000}},
    {"gb200.", {"GB200", {80, 1250, 2500, 2500, 5000, 5000, 10000}, 8000}},
    {"b200.", {"B200", {80, 1125, 2250, 2250, 4500, 4500, 9000}, 8000}},
    {"gh200*144g", {"GH200 144GB", {67, 494.5, 989, 989, 1979, 1979}, 4900}},
    {"gh200.", {"GH200", {67, 494.5, 989, 989, 1979, 1979}, 4000}},
    {"h200nvl", {"H200 NVL", {60, 417.5, 835.5, 835.5, 1670.5, 1670.5}, 4800}},
    {"h200.", {"H200", {67, 494.5, 989, 989, 1979, 1979}, 4800}},
    {"h100pcie h800pcie", {"H100 PCIe", {51, 378, 756, 756, 1513, 1513}, 2000}},
    {"h100. h800.", {"H100 SXM", {67, 494.5, 989, 989, 1979, 1979}, 3350}},
    {"a100.80gbpcie a800.80gbpcie", {"A100 80GB PCIe", {19.5, 156, 312, 312, 0, 624}, 1935}},
    {"a100.*80gb a800.*80gb", {"A100 80GB SXM", {19.5, 156, 312, 312, 0, 624}, 2039}},
    {"a100.", {"A100 40GB", {19.5, 156, 312, 312, 0, 624}, 1555}},
    {"l40s.", {"L40S", {91.6, 183, 362, 362, 733, 733}, 864}},
    {"nvidia.l4.", {"L4", {30.3, 60, 121, 121, 242.5, 242.5}, 300}},
    {"nvidia.a10.", {"A10", {31.2, 62.5, 125, 125, 0, 250}, 600}},
    {"v100.sxm", {"V100 SXM", {15.7, 0, 125}, 900}},
    {"v100.pcie", {"V100 PCIe", {14, 0, 112}, 900}},
    {"tesla.t4.", {"T4", {8.1, 0, 65, 0, 0, 130}, 320}},
    {"mi355x", {"MI355X", {157.3, 0, 2500, 2500, 5000, 5000, 10100}, 8000}},
    {"mi350x", {"MI350X", {144.2, 0, 2309.6, 2309.6, 4614, 4614}, 8000}},
    {"mi325x", {"MI325X", {163.4, 653.7, 1307.4, 1307.4, 2614.9, 2614.9}, 6000}},
    {"mi300x", {"MI300X", {163.4, 653.7, 1307.4, 1307.4, 2614.9, 2614.9}, 5300}},
    {"mi300a", {"MI300A", {122.6, 490.3, 980.6, 980.6, 1961.2, 1961.2}, 5300}},
    {"mi210.", {"MI210", {45.3, 0, 181, 181, 0, 181}, 1600}},
};

Peaks peaks_of(const char *hardware, double tflops, double gbps) {
  NameWords words;
  name_words_init(&words, slice_of(hardware ? hardware : ""));
  size_t row = 0;
  while (row < COUNT_OF(GPUS) && !name_words_match(&words, GPUS[row].patterns))
    row++;
  Peaks peaks = row < COUNT_OF(GPUS) ? GPUS[row].peaks : (Peaks){0};
  for (Precision precision = 0; precision < PRECISION_COUNT && tflops > 0; precision++)
    peaks.tflops[precision] = tflops;
  peaks.gbps = gbps > 0 ? gbps : peaks.gbps;
  return peaks;
}

static double peak_compute_time(const Peaks *peaks, Precision precision, double flops) {
  return flops == 0 ? 0 : peaks->tflops[precision] > 0 ? flops / peaks->tflops[precision] / 1000 : NAN;
}

// Not every TF32 kernel says so, but nothing else runs faster than fp32 can.
double peak_time_of_kernels(const Peaks *peaks, Precision precision, double flops, bool is_tf32,
                            double time) {
  bool has_tf32 = precision == PRECISION_FP32 && peaks->tflops[PRECISION_TF32] > 0;
  is_tf32 |= peak_compute_time(peaks, PRECISION_FP32, flops) > time;
  return peak_compute_time(peaks, is_tf32 && has_tf32 ? PRECISION_TF32 : precision, flops);
}

double peak_memory_time(const Peaks *peaks, double bytes) {
  return peaks->gbps > 0 ? bytes / peaks->gbps : NAN;
}
