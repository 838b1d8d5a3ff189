#include "parsers/stored/records.h"

#define FACTS "facts"
#define FACT(name, type) \
  { #name, type, offsetof(TraceFacts, name) }

static const StoredField FACT_FIELDS[] = {
    FACT(rank, FIELD_NUMBER),
    FACT(world_size, FIELD_NUMBER),
    FACT(hardware, FIELD_TEXT),
    FACT(settings, FIELD_SMALL),
    FACT(has_device, FIELD_FLAG),
    FACT(has_launches, FIELD_FLAG),
    FACT(has_memory, FIELD_FLAG),
    FACT(marks_steps, FIELD_FLAG),
    FACT(step_count, FIELD_NUMBER),
    FACT(elapsed, FIELD_NUMBER),
    FACT(step_rule, FIELD_SMALL),
    FACT(batch_size, FIELD_NUMBER),
    FACT(tokens, FIELD_NUMBER),
    FACT(shapes, FIELD_TEXT),
    FACT(totals.self_cpu, FIELD_NUMBER),
    FACT(totals.device, FIELD_NUMBER),
    FACT(kernel_launches, FIELD_NUMBER),
    FACT(lost_kernels, FIELD_NUMBER),
    FACT(communication, FIELD_NUMBER),
};

typedef struct {
  Vec(StoredField) fields;
  TraceFacts blank_facts;
  Table blank_record;
} Room;

static RowLayout facts_layout(Room *room) {
  room->fields.count = 0;
  for (size_t i = 0; i < COUNT_OF(FACT_FIELDS); i++)
    vec_push(&room->fields, FACT_FIELDS[i]);
  for (StepColumn column = 0; column < STEP_COLUMN_COUNT; column++)
    if (step_column_is_figure(column) && column != STEP_BATCH_SIZE && column != STEP_TOKENS)
      vec_push(&room->fields, (StoredField){STEP_COLUMNS[column].name, FIELD_NUMBER,
                                            offsetof(TraceFacts, step_totals) + column * sizeof(int64_t)});
  // These two have the names of other facts.
  vec_push(&room->fields,
           (StoredField){"batch_sizes", FIELD_NUMBER, offsetof(TraceFacts, step_totals[STEP_BATCH_SIZE])});
  vec_push(&room->fields,
           (StoredField){"all_tokens", FIELD_NUMBER, offsetof(TraceFacts, step_totals[STEP_TOKENS])});
  room->blank_facts = blank_facts();
  return (RowLayout){room->fields.items, room->fields.count, sizeof(TraceFacts), &room->blank_facts};
}

// Without the last column, which is the trace's position.
static RowLayout record_layout(Room *room, RecordType type) {
  const RecordLayout *records = &RECORD_LAYOUTS[type];
  room->fields.count = 0;
  for (size_t i = 0; i + 1 < records->column_count; i++) {
    ColumnType column = records->columns[i].type;
    FieldType field = column_is_text(column) ? FIELD_TEXT : column == COLUMN_HUGE ? FIELD_REAL : FIELD_NUMBER;
    vec_push(&room->fields, (StoredField){records->columns[i].name, field, i * sizeof(Cell)});
  }
  table_free(&room->blank_record);
  table_add_columns(&room->blank_record, records->columns, records->column_count);
  return (RowLayout){room->fields.items, room->fields.count, records->column_count * sizeof(Cell),
                     table_add_row(&room->blank_record)};
}

static void room_free(Room *room) {
  vec_free(&room->fields);
  table_free(&room->blank_record);
}

void store_records(StoredTrace *stored, const char *part, const Summary *summary) {
  Room room = {0};
  Buffer name = {0};
  stored_put(stored, stored_name(&name, part, FACTS), facts_layout(&room), summary->traces.items, 1);
  for (RecordType type = 0; type < RECORD_TYPE_COUNT; type++) {
    const Table *records = &summary->records[type];
    if (records->columns.count > 0)
      stored_put(stored, stored_name(&name, part, RECORD_LAYOUTS[type].name), record_layout(&room, type),
                 records->cells.items, records->row_count);
  }
  vec_free(&name);
  room_free(&room);
}

bool stored_has_records(const StoredTrace *stored, const char *part) {
  Buffer name = {0};
  bool has = stored_has(stored, stored_name(&name, part, FACTS));
  vec_free(&name);
  return has;
}

static bool recall_facts(const StoredTrace *stored, const char *name, Room *room, Summary *summary,
                         Error *error) {
  TraceFacts *facts = summary_add_trace(summary);
  if (!stored_get_one(stored, name, facts_layout(room), facts, error))
    return false;
  facts->hardware = pool_keep(&summary->texts, facts->hardware);
  facts->shapes = pool_keep(&summary->texts, facts->shapes);
  return (facts->step_rule < STEP_RULE_COUNT && facts->step_count >= 0) || fail_as_damaged_summary(error);
}

static bool recall_table(const StoredTrace *stored, const char *name, Room *room, Summary *summary,
                         RecordType type, Error *error) {
  Table *records = &summary->records[type];
  size_t count, width = records->columns.count;
  Cell *rows = stored_get(stored, name, record_layout(room, type), &count, error);
  for (const Cell *row = rows; row && row < rows + count * width; row += width) {
    Cell *record = summary_add_record(summary, type);
    for (size_t i = 0; i + 1 < width; i++)
      record[i] = column_is_text(records->columns.items[i].type) ? table_text(records, row[i].text) : row[i];
  }
  free(rows);
  return rows;
}

Recall recall_records(const StoredTrace *stored, const char *part, Summary *summary, Error *error) {
  if (!stored_has_records(stored, part))
    return RECALL_ABSENT;
  Room room = {0};
  Buffer name = {0};
  Recall recall = recall_facts(stored, stored_name(&name, part, FACTS), &room, summary, error)
                      ? RECALL_DONE
                      : RECALL_FAILED;
  for (RecordType type = 0; type < RECORD_TYPE_COUNT && recall == RECALL_DONE; type++) {
    if (summary->records[type].columns.count == 0)
      continue;
    if (!stored_has(stored, stored_name(&name, part, RECORD_LAYOUTS[type].name)))
      recall = RECALL_ABSENT;
    else if (!recall_table(stored, buffer_text(&name), &room, summary, type, error))
      recall = RECALL_FAILED;
  }
  vec_free(&name);
  room_free(&room);
  return recall;
}
