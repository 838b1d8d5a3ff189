#include "tests/cuda/device/device.h"

Test(memory, an_upload_longer_than_the_staging_ring_arrives_whole) {
  enum { COUNT = (40 << 20) / sizeof(uint32_t) + 3, BYTES = COUNT * sizeof(uint32_t) };
  Engine *engine = gpu_engine();
  uint32_t *host = keep(NEW_ARRAY(uint32_t, COUNT));
  for (uint32_t i = 0; i < COUNT; i++)
    host[i] = i;
  Tensor *tensor = tensor_from_host(engine, INT32, SHAPE(COUNT), host);
  memset(host, 0, BYTES);
  engine->backend->download(engine->backend, host, tensor->data, BYTES);
  uint32_t right = 0;
  while (right < COUNT && host[right] == right)
    right++;
  cr_expect_eq(right, COUNT);
  engine_free(engine);
}

Test(memory, a_request_that_is_too_large_leaves_the_device_usable) {
  Engine *engine = gpu_engine();
  cr_expect_null(engine->backend->allocate(engine->backend, (size_t)1 << 46));
  cr_expect_eq(tensor_item(tensor_from_host(engine, FLOAT32, SHAPE(1), &(float){3})), 3);
  engine_free(engine);
}

Test(memory, a_gpu_can_be_described_while_another_process_holds_it) {
  Engine *engine = gpu_engine();
  if (!is_emulated(engine))
    cr_skip_test("only the emulator can be made to refuse");
  setenv("EMULATOR_IS_TAKEN", "1", 1);
  Error error;
  cr_expect_null(cuda_backend_open(&error));
  Backend *described = cuda_backend_describe(&error);
  cr_assert_not_null(described);
  expect_text(described->name, engine->backend->name);
  described->close(described);
  engine_free(engine);
}
