// Direct convolution, and pooling. They suit small layers such as LeNet's, and always add in the same order.
#include "workloads/engine/cuda/kernels/reduce.cuh"

struct Place {
  int64_t image, channel, y, x;
};

__host__ __device__ static int64_t plane_size(const Images &images) {
  return images.height * images.width;
}

__host__ __device__ static int64_t total_size(const Images &images) {
  return images.count * images.channels * plane_size(images);
}

__device__ static Place place_of(const Images &images, int64_t index) {
  int64_t line = index / images.width, plane = line / images.height;
  return {plane / images.channels, plane % images.channels, line % images.height, index % images.width};
}

template <typename T> __device__ float pixel(const Images &images, Place at) {
  return get<T>(images.data,
                ((at.image * images.channels + at.channel) * images.height + at.y) * images.width + at.x);
}

struct Range {
  int64_t begin, end;
};

// The taps that lie inside the input, of a window that starts at `origin`.
__device__ static Range taps_inside(int64_t origin, int64_t taps, int64_t size) {
  return {origin < 0 ? -origin : 0, lesser(taps, size - origin)};
}

// The outputs whose windows hold a position of the padded input.
__device__ static Range outputs_over(int64_t position, int64_t taps, int64_t stride, int64_t outputs) {
  return {position < taps ? 0 : (position - taps) / stride + 1, lesser(outputs, position / stride + 1)};
}

template <typename T> KERNEL conv_kernel(ConvJob job) {
  if (thread_index() >= total_size(job.y))
    return;
  Place out = place_of(job.y, thread_index());
  int64_t top = out.y * job.stride_y - job.padding_y, left = out.x * job.stride_x - job.padding_x;
  Range down = taps_inside(top, job.weight.height, job.x.height);
  Range across = taps_inside(left, job.weight.width, job.x.width);
  float total = job.bias ? get<T>(job.bias, out.channel) : 0;
  for (int64_t channel = 0; channel < job.x.channels; channel++)
    for (int64_t y = down.begin; y < down.end; y++)
      for (int64_t x = across.begin; x < across.end; x++)
        total += pixel<T>(job.x, {out.image, channel, top + y, left + x}) *
                 pixel<T>(job.weight, {out.channel, channel, y, x});
  put<T>(job.y.data, thread_index(), total);
}

cudaError_t launch_conv(ConvJob job, cudaStream_t stream) {
  return launch(FOR_DTYPE(conv_kernel, job.dtype), thread_for_each(total_size(job.y)), job, stream);
}

template <typename T> __device__ void sum_input_grad(const ConvJob &job, void *grad_x, int64_t index) {
  if (index >= total_size(job.x))
    return;
  Place in = place_of(job.x, index);
  int64_t padded_y = in.y + job.padding_y, padded_x = in.x + job.padding_x;
  Range down = outputs_over(padded_y, job.weight.height, job.stride_y, job.y.height);
  Range across = outputs_over(padded_x, job.weight.width, job.stride_x, job.y.width);
  float total = 0;
  for (int64_t filter = 0; filter < job.y.channels; filter++)
    for (int64_t y = down.begin; y < down.end; y++)
      for (int64_t x = across.begin; x < across.end; x++)
        total += pixel<T>(job.y, {in.image, filter, y, x}) *
                 pixel<T>(job.weight,
                          {filter, in.channel, padded_y - y * job.stride_y, padded_x - x * job.stride_x});
  put<T>(grad_x, index, total);
}

// A block takes one weight, and each of its threads an output position in all the images.
template <typename T> __device__ void sum_weight_grad(const ConvJob &job, void *grad_weight, int64_t index) {
  Place tap = place_of(job.weight, index);
  int64_t filter = tap.image;
  float total = 0;
  for (int64_t position = threadIdx.x; position < plane_size(job.y); position += blockDim.x) {
    Place out = place_of(job.y, position);
    int64_t y = out.y * job.stride_y - job.padding_y + tap.y,
            x = out.x * job.stride_x - job.padding_x + tap.x;
    if (y < 0 || y >= job.x.height || x < 0 || x >= job.x.width)
      continue;
    for (int64_t image = 0; image < job.x.count; image++)
      total += pixel<T>(job.y, {image, filter, out.y, out.x}) * pixel<T>(job.x, {image, tap.channel, y, x});
  }
  total = across_team<SUM>(total);
  if (threadIdx.x == 0)
    put<T>(grad_weight, index, total);
}

template <typename T> __device__ void sum_bias_grad(const ConvJob &job, void *grad_bias, int64_t filter) {
  float total = 0;
  for (int64_t position = threadIdx.x; position < plane_size(job.y); position += blockDim.x)
    for (int64_t image = 0; image < job.y.count; image++)
      total += pixel<T>(job.y, {image, filter, 0, position});
  total = across_team<SUM>(total);
  if (threadIdx.x == 0)
    put<T>(grad_bias, filter, total);
}

// Alone, none of the three gradients of a small layer fills a GPU, so they share a launch. The blocks of the
// input come first, as they take longest.
template <typename T> KERNEL conv_backward_kernel(const __grid_constant__ ConvGradJob job) {
  const ConvJob &forward = job.forward;
  int64_t weight = blockIdx.x - (job.grad_x ? divide_up(total_size(forward.x), blockDim.x) : 0);
  if (weight < 0)
    sum_input_grad<T>(forward, job.grad_x, thread_index());
  else if (weight < total_size(forward.weight))
    sum_weight_grad<T>(forward, job.grad_weight, weight);
  else
    sum_bias_grad<T>(forward, job.grad_bias, weight - total_size(forward.weight));
}

cudaError_t launch_conv_backward(ConvGradJob job, cudaStream_t stream) {
  const ConvJob &forward = job.forward;
  dim3 block = one_team(plane_size(forward.y));
  int64_t blocks = (job.grad_x ? divide_up(total_size(forward.x), block.x) : 0) + total_size(forward.weight) +
                   (job.grad_bias ? forward.y.channels : 0);
  return launch(FOR_DTYPE(conv_backward_kernel, forward.dtype), {blocks, block}, job, stream);
}

template <typename T> KERNEL max_pool_kernel(PoolJob job) {
  int64_t output = thread_index();
  if (output >= total_size(job.y))
    return;
  Place out = place_of(job.y, output);
  int64_t plane = output / plane_size(job.y) * plane_size(job.x),
          corner = (out.y * job.x.width + out.x) * job.window, best = corner;
  float peak = -INFINITY;
  for (int64_t y = 0; y < job.window; y++) {
    for (int64_t x = 0; x < job.window; x++) {
      int64_t at = corner + y * job.x.width + x;
      float value = get<T>(job.x.data, plane + at);
      if (value > peak || isnan(value)) {
        peak = value;
        best = at;
      }
    }
  }
  put<T>(job.y.data, output, peak);
  job.indices[output] = (int32_t)best;
}

cudaError_t launch_max_pool(PoolJob job, cudaStream_t stream) {
  return launch(FOR_DTYPE(max_pool_kernel, job.dtype), thread_for_each(total_size(job.y)), job, stream);
}

// A thread takes an input, so nothing needs clearing first.
template <typename T> KERNEL max_pool_backward_kernel(PoolJob job) {
  if (thread_index() >= total_size(job.x))
    return;
  Place in = place_of(job.x, thread_index());
  int64_t y = in.y / job.window, x = in.x / job.window,
          output = ((in.image * job.y.channels + in.channel) * job.y.height + y) * job.y.width + x;
  bool was_maximum = y < job.y.height && x < job.y.width && job.indices[output] == in.y * job.x.width + in.x;
  put<T>(job.x.data, thread_index(), was_maximum ? get<T>(job.y.data, output) : 0);
}

cudaError_t launch_max_pool_backward(PoolJob job, cudaStream_t stream) {
  return launch(FOR_DTYPE(max_pool_backward_kernel, job.dtype), thread_for_each(total_size(job.x)), job,
                stream);
}
