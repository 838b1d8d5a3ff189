#include "parsers/rocprof/csv.h"

#include "model/limits.h"
#include "parsers/csv_parser.h"
#include "parsers/input/window.h"
#include "parsers/rocprof/records.h"

typedef enum { UNUSED, NUMBER, AGENT, KERNEL_NAME, CALL_NAME, DIRECTION, DOMAIN, COUNTER } Use;

#define INTO(field) offsetof(RocprofRecord, field)

static const struct {
  const char *title;
  Use use;
  size_t offset;
} COLUMNS[] = {
    {"", .use = UNUSED},
    {"Start_Timestamp", NUMBER, INTO(start)},
    {"End_Timestamp", NUMBER, INTO(end)},
    {"Kernel_Name", .use = KERNEL_NAME},
    {"Function", .use = CALL_NAME},
    {"Direction", .use = DIRECTION},
    {"Domain", .use = DOMAIN},
    {"Counter_Name", .use = COUNTER}, // such a file repeats each kernel for each counter
    {"Correlation_Id", NUMBER, INTO(correlation)},
    {"Process_Id", NUMBER, INTO(pid)},
    {"Thread_Id", NUMBER, INTO(tid)},
    {"Agent_Id", AGENT, INTO(device)},
    {"Destination_Agent_Id", AGENT, INTO(device)},
    {"Source_Agent_Id", AGENT, INTO(source_device)},
    {"Stream_Id", NUMBER, INTO(stream)},
    {"Queue_Id", NUMBER, INTO(queue)},
    {"VGPR_Count", NUMBER, INTO(registers)},
    {"LDS_Block_Size", NUMBER, INTO(shared_memory)},
    {"Group_Segment_Size", NUMBER, INTO(shared_memory)},
    {"Workgroup_Size_X", NUMBER, INTO(workgroup[0])},
    {"Workgroup_Size_Y", NUMBER, INTO(workgroup[1])},
    {"Workgroup_Size_Z", NUMBER, INTO(workgroup[2])},
    {"Grid_Size_X", NUMBER, INTO(grid[0])},
    {"Grid_Size_Y", NUMBER, INTO(grid[1])},
    {"Grid_Size_Z", NUMBER, INTO(grid[2])},
};

enum { START_COLUMN = 1, END_COLUMN = 2, MOST_COLUMNS = 256, TITLE_ROWS = 100 };

typedef struct {
  uint8_t meanings[MOST_COLUMNS]; // rows of COLUMNS
  size_t width;                   // 0 before a header
  unsigned role;
} Header;

typedef struct {
  Rocprof rocprof; // it has no builder while we only look for a header
  Error *error;
  Header header;
  Buffer text; // the cells of the row in hand
  size_t ends[MOST_COLUMNS], cell_count;
  uint64_t row;
  size_t unfinished; // about how many bytes that row has so far
  bool failed;
} Reading;

static Slice cell_at(Reading *reading, size_t column) {
  const char *text = buffer_text(&reading->text);
  return slice_trim((Slice){text + (column ? reading->ends[column - 1] : 0), text + reading->ends[column]});
}

static void take_cell(void *bytes, size_t length, void *context) {
  Reading *reading = context;
  if (reading->cell_count == MOST_COLUMNS)
    return;
  buffer_append(&reading->text, length ? bytes : "", length);
  reading->ends[reading->cell_count++] = reading->text.count;
}

static bool read_header(Reading *reading) {
  Header header = {.width = reading->cell_count};
  unsigned uses = 0, stamps = 0;
  for (size_t column = 0; column < header.width; column++) {
    Slice title = slice_visible(cell_at(reading, column));
    for (size_t i = 1; i < COUNT_OF(COLUMNS); i++)
      if (slice_equals_ignoring_case(title, COLUMNS[i].title))
        header.meanings[column] = (uint8_t)i;
    uses |= 1U << COLUMNS[header.meanings[column]].use;
    stamps |= header.meanings[column] <= END_COLUMN ? header.meanings[column] : 0U;
  }
  header.role = uses & 1U << KERNEL_NAME ? KIND_KERNEL
                : uses & 1U << DIRECTION ? KIND_MEMCPY
                : uses & 1U << CALL_NAME ? KIND_RUNTIME
                                         : ROLE_UNKNOWN;
  if (stamps != (START_COLUMN | END_COLUMN) || header.role == ROLE_UNKNOWN || uses & 1U << COUNTER)
    return false;
  reading->header = header;
  return true;
}

// A spreadsheet shows a stamp as 3.42331E+14 or 342,331,487,558,371, and saves what it shows.
static bool is_reformatted(Slice stamp) {
  const char *p = stamp.begin;
  size_t groups = 0;
  for (; p < stamp.end && *p != 'E' && *p != 'e'; p++)
    groups += is_digit(*p) && (p == stamp.begin || !is_digit(p[-1]));
  bool has_exponent = p + 1 < stamp.end && p[1] == '+';
  return groups > 0 && is_digit(*stamp.begin) && (has_exponent || groups > 2);
}

static int64_t read_number(Reading *reading, Slice cell, size_t meaning) {
  int64_t number;
  if (meaning <= END_COLUMN && is_reformatted(cell) && !reading->failed)
    reading->failed =
        !fail(reading->error,
              "row %ju: the stamp %.*s has been rounded or reformatted; use the file as rocprofv3 wrote it",
              (uintmax_t)reading->row, (int)min_size(slice_length(cell), NUMBER_TEXT_SIZE), cell.begin);
  return decimal_parse(cell.begin, cell.end, 0, &number) ? number : BLANK;
}

static RocprofRecord read_record(Reading *reading) {
  const Header *header = &reading->header;
  RocprofRecord record = rocprof_record(header->role);
  for (size_t column = 0; column < min_size(header->width, reading->cell_count); column++) {
    size_t meaning = header->meanings[column];
    Use use = COLUMNS[meaning].use;
    Slice cell = cell_at(reading, column);
    if (use == NUMBER || use == AGENT) {
      int64_t number = use == AGENT ? rocprof_agent_number(cell) : read_number(reading, cell, meaning);
      memcpy((char *)&record + COLUMNS[meaning].offset, &number, sizeof number);
    } else if (use == DOMAIN && header->role == KIND_RUNTIME) {
      record.role = rocprof_role_of_domain(cell);
    } else if (use == KERNEL_NAME || use == CALL_NAME || use == DIRECTION) {
      record.name = cell;
    }
  }
  return record;
}

// Too many cells come of a comma that a marker's text was not quoted for; too few, of a cut.
static void add_row(Reading *reading, bool has_line_end) {
  size_t filled = reading->cell_count;
  while (filled > 0 && slice_length(cell_at(reading, filled - 1)) == 0)
    filled--;
  if (filled == 0)
    return;
  TraceBuilder *builder = reading->rocprof.builder;
  builder->place = reading->row;
  RocprofRecord record = read_record(reading);
  if (record.start == BLANK && read_header(reading)) // of the next file on a pipe
    return;
  bool is_total = record.name.begin == record.name.end && record.device == BLANK; // that a person added
  if (filled > reading->header.width || (reading->cell_count < reading->header.width && !has_line_end) ||
      is_total || record.start == BLANK || record.end == BLANK ||
      (record.end < record.start && !has_line_end))
    builder_note(builder, DEFECT_LOST_ROW);
  else
    rocprof_add(&reading->rocprof, &record);
}

static void take_row(int terminator, void *context) {
  Reading *reading = context;
  reading->row++;
  if (reading->header.width == 0 && reading->row <= TITLE_ROWS)
    read_header(reading);
  else if (reading->header.width > 0 && reading->rocprof.builder)
    add_row(reading, terminator != -1);
  reading->text.count = reading->cell_count = reading->unfinished = 0;
}

static void end_parsing(struct csv_parser *parser, Reading *reading) {
  csv_fini(parser, take_cell, take_row, reading);
  csv_free(parser);
  vec_free(&reading->text);
}

static char find_delimiter(Slice head) {
  if (!strcasestr(head.begin, COLUMNS[START_COLUMN].title))
    return '\0';
  head = slice_visible(head);
  const char *delimiter = ",;\t|";
  for (; *delimiter; delimiter++) {
    struct csv_parser parser;
    Reading reading = {0};
    csv_parser_start(&parser, *delimiter, true);
    csv_parse(&parser, head.begin, slice_length(head), take_cell, take_row, &reading);
    end_parsing(&parser, &reading);
    if (reading.header.width > 0)
      break;
  }
  return *delimiter;
}

bool rocprof_csv_recognizes(Slice head) {
  return find_delimiter(head) != '\0';
}

bool rocprof_csv_read(Source *source, TraceBuilder *builder, Error *error) {
  struct csv_parser parser;
  Reading reading = {.rocprof.builder = builder, .error = error};
  builder->place_unit = "line";
  csv_parser_start(&parser, find_delimiter(source_head(source)), true);
  Window window = window_on(source, error);
  window_skip_order_mark(&window);
  while (!reading.failed && window_need(&window, 1)) {
    reading.unfinished += slice_length(window.unread);
    csv_parse(&parser, window.unread.begin, slice_length(window.unread), take_cell, take_row, &reading);
    window.unread.begin = window.unread.end;
    if (reading.unfinished > LIMIT_LINE_BYTES)
      reading.failed = !fail(error, "row %ju is longer than the limit of %d MiB", (uintmax_t)reading.row + 1,
                             LIMIT_LINE_BYTES / MIB);
    reading.failed = reading.failed || !builder_check_limits(builder, error);
  }
  end_parsing(&parser, &reading);
  rocprof_finish(&reading.rocprof);
  window_free(&window);
  return !reading.failed && !window.failed;
}
