// Reads rocprofv3's database.
#include "parsers/rocprof/rocpd.h"
#include "tests/fuzz/databases.h"

static const char SETUP[] =
    "CREATE TABLE rocpd_info_process_a (pid, environment);"
    "CREATE TABLE rocpd_info_thread_a (tid);"
    "CREATE TABLE rocpd_info_agent_a (type, type_index, product_name);"
    "CREATE TABLE rocpd_info_kernel_symbol_a (display_name, arch_vgpr_count);"
    "CREATE TABLE rocpd_event_a (category_id, stack_id, extdata);"
    "CREATE TABLE rocpd_string_a (string);"
    "INSERT INTO rocpd_info_process_a VALUES (7, '{\"RANK\": \"1\", \"WORLD_SIZE\": \"2\"}');"
    "INSERT INTO rocpd_event_a VALUES (1, 1, '{\"message\": \"aten::mm, seq = 1, sizes = [[2]]\"}'), (2, 2, "
    "'');"
    "INSERT INTO rocpd_string_a VALUES ('MARKER_CORE_API'), ('hipLaunchKernel'), "
    "('MEMORY_COPY_HOST_TO_HOST')";

static const TableLayout TABLES[] = {
    {"rocpd_region_a", "start,end,event_id,name_id,pid,tid"},
    {"rocpd_kernel_dispatch_a",
     "start,end,event_id,kernel_id,agent_id,stream_id,queue_id,group_segment_size,"
     "workgroup_size_x,workgroup_size_y,workgroup_size_z,grid_size_x,grid_size_y,grid_size_z"},
    {"rocpd_memory_copy_a", "start,end,event_id,name_id,src_agent_id,dst_agent_id,stream_id,queue_id,size"},
    {"rocpd_info_process_a", "pid,environment"},
    {"rocpd_info_thread_a", "tid"},
    {"rocpd_info_agent_a", "type,type_index,product_name"},
    {"rocpd_info_kernel_symbol_a", "display_name,arch_vgpr_count"},
    {"rocpd_info_node_a", "hostname"},
    {"rocpd_event_a", "category_id,stack_id,extdata"},
    {"rocpd_string_a", "string"},
    {"rocpd_string_b", "string"},
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  read_as_database(rocpd_read, SETUP, TABLES, COUNT_OF(TABLES), data, size);
  return 0;
}
