// Reads an export of Nsight Systems.
#include "parsers/nsight/reader.h"
#include "tests/fuzz/databases.h"

#define ON_DEVICE "start,end,globalPid,correlationId,deviceId,streamId,"

static const char SETUP[] =
    "CREATE TABLE StringIds (id, value);"
    "INSERT INTO StringIds VALUES (0, 'cudaLaunchKernel_v7000'), (1, 'ncclKernel'), (2, 'ProfilerStep#1'),"
    "(3, 'aten::mm, seq = 1, op_id = 2, sizes = [[2, 3], [3, 4]]'), (4, 'MmBackward0, seq = 1'),"
    "(5, 'autograd::engine::evaluate_function: MmBackward0, op_id = 3'), (6, 'cudaStreamSynchronize');"
    "CREATE TABLE META_DATA_CAPTURE (name, value);"
    "CREATE TRIGGER naming AFTER INSERT ON META_DATA_CAPTURE BEGIN "
    "UPDATE META_DATA_CAPTURE SET name = 'PROCESS_0:ENVIRONMENT_VARIABLE'; END";

static const TableLayout TABLES[] = {
    {"CUPTI_ACTIVITY_KIND_KERNEL",
     ON_DEVICE "demangledName,gridX,gridY,staticSharedMemory,dynamicSharedMemory"},
    {"CUPTI_ACTIVITY_KIND_RUNTIME", "start,end,globalTid,correlationId,nameId,eventClass"},
    {"NVTX_EVENTS", "start,end,globalTid,text,textId,eventType"},
    {"CUPTI_ACTIVITY_KIND_MEMCPY", ON_DEVICE "copyKind,bytes,srcKind,dstKind"},
    {"CUPTI_ACTIVITY_KIND_MEMSET_V2", ON_DEVICE "memKind,bytes"},
    {"CUPTI_ACTIVITY_KIND_GRAPH_TRACE", ON_DEVICE "graphId"},
    {"CUPTI_ACTIVITY_KIND_CUDA_EVENT", ON_DEVICE "eventSyncId"},
    {"CUPTI_ACTIVITY_KIND_SYNCHRONIZATION", ON_DEVICE "syncType,eventSyncId"},
    {"CUPTI_ACTIVITY_KIND_OVERHEAD", "start,end,globalTid,nameId"},
    {"CUDA_GPU_MEMORY_USAGE_EVENTS",
     "start,globalPid,correlationId,deviceId,address,bytes,memoryOperationType"},
    {"StringIds", "id,value"},
    {"ThreadNames", "globalTid,nameId"},
    {"TARGET_INFO_GPU", "name,totalMemory,smCount,id"},
    {"TARGET_INFO_SESSION_START_TIME", "utcEpochNs"},
    {"META_DATA_CAPTURE", "name,value"},
    {"TARGET_INFO_CUDA_DEVICE", "gpuId,cudaId,pid"},
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  read_as_database(nsight_read, SETUP, TABLES, COUNT_OF(TABLES), data, size);
  return 0;
}
