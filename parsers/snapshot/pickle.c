#include "parsers/snapshot/pickle.h"

#include "model/limits.h"
#include "parsers/input/window.h"

typedef enum {
  REFUSED, // all that name or call code, and those of the text protocol
  IGNORED,
  STOP,
  NOTHING,
  INTEGER,
  LONG,
  TEXT,
  MARK,
  LIST,
  DICT,
  TUPLE,
  TUPLE_FROM_MARK,
  ADD,
  ADD_FROM_MARK,
  REMEMBER,
  REMEMBER_NEXT,
  RECALL,
} Action;

// By Python's names. `width` bytes follow the opcode, and the action takes `arity` values off the stack.
static const struct {
  uint8_t action, width, arity;
} OPCODES[256] = {
    [0x80] = {IGNORED, 1, 0},         // PROTO
    [0x95] = {IGNORED, 8, 0},         // FRAME
    ['.'] = {STOP, 0, 0},             // STOP
    ['N'] = {NOTHING, 0, 0},          // NONE
    [0x88] = {NOTHING, 0, 0},         // NEWTRUE
    [0x89] = {NOTHING, 0, 0},         // NEWFALSE
    ['G'] = {NOTHING, 8, 0},          // BINFLOAT
    ['K'] = {INTEGER, 1, 0},          // BININT1
    ['M'] = {INTEGER, 2, 0},          // BININT2
    ['J'] = {INTEGER, 4, 0},          // BININT
    [0x8A] = {LONG, 1, 0},            // LONG1
    [0x8B] = {LONG, 4, 0},            // LONG4
    [0x8C] = {TEXT, 1, 0},            // SHORT_BINUNICODE
    ['X'] = {TEXT, 4, 0},             // BINUNICODE
    [0x8D] = {TEXT, 8, 0},            // BINUNICODE8
    ['C'] = {TEXT, 1, 0},             // SHORT_BINBYTES
    ['B'] = {TEXT, 4, 0},             // BINBYTES
    [0x8E] = {TEXT, 8, 0},            // BINBYTES8
    ['('] = {MARK, 0, 0},             // MARK
    [']'] = {LIST, 0, 0},             // EMPTY_LIST
    [0x8F] = {LIST, 0, 0},            // EMPTY_SET
    ['}'] = {DICT, 0, 0},             // EMPTY_DICT
    [')'] = {TUPLE, 0, 0},            // EMPTY_TUPLE
    [0x85] = {TUPLE, 0, 1},           // TUPLE1
    [0x86] = {TUPLE, 0, 2},           // TUPLE2
    [0x87] = {TUPLE, 0, 3},           // TUPLE3
    ['t'] = {TUPLE_FROM_MARK, 0, 0},  // TUPLE
    [0x91] = {TUPLE_FROM_MARK, 0, 0}, // FROZENSET
    ['a'] = {ADD, 0, 1},              // APPEND
    ['s'] = {ADD, 0, 2},              // SETITEM
    ['e'] = {ADD_FROM_MARK, 0, 0},    // APPENDS
    ['u'] = {ADD_FROM_MARK, 0, 0},    // SETITEMS
    [0x90] = {ADD_FROM_MARK, 0, 0},   // ADDITEMS
    ['q'] = {REMEMBER, 1, 0},         // BINPUT
    ['r'] = {REMEMBER, 4, 0},         // LONG_BINPUT
    [0x94] = {REMEMBER_NEXT, 0, 0},   // MEMOIZE
    ['h'] = {RECALL, 1, 0},           // BINGET
    ['j'] = {RECALL, 4, 0},           // LONG_BINGET
};

typedef struct {
  Pickle *pickle;
  Window window;
  Rows stack, marks, memo;
  bool is_cut;
} Machine;

bool pickle_recognizes(Slice head) {
  return slice_length(head) > 2 && head.begin[0] == '\x80' && head.begin[1] >= 2 && head.begin[1] <= 5;
}

static uint64_t little_endian(const char *bytes, size_t count) {
  uint64_t value = 0;
  for (size_t i = 0; i < count; i++)
    value |= (uint64_t)(unsigned char)bytes[i] << 8 * i;
  return value;
}

static bool push_new(Machine *machine, Pickled object) {
  vec_push(&machine->stack, (Value)machine->pickle->objects.count);
  vec_push(&machine->pickle->objects, object);
  return machine->pickle->objects.count < LIMIT_EVENTS;
}

static bool push_integer(Machine *machine, int64_t integer) {
  return push_new(machine, (Pickled){PICKLED_INTEGER, .integer = integer});
}

// A long or a text, whose bytes come next.
static bool push_bytes(Machine *machine, Action action, uint64_t length) {
  Pickle *pickle = machine->pickle;
  if (length > LIMIT_EVENT_BYTES || (machine->is_cut = !window_need(&machine->window, length)))
    return false;
  const char *bytes = machine->window.unread.begin;
  machine->window.unread.begin += length;
  if (action == LONG) { // an address may take all 64 bits, and then wraps
    uint64_t value = little_endian(bytes, min_size(length, 8)),
             sign = length > 0 && length < 8 ? 1ULL << (8 * length - 1) : 0;
    return push_integer(machine, (int64_t)((value ^ sign) - sign));
  }
  uint32_t text = pool_intern(&pickle->texts, bytes, length);
  if (text < pickle->text_values.count) {
    vec_push(&machine->stack, pickle->text_values.items[text]);
    return true;
  }
  vec_push(&pickle->text_values, (Value)pickle->objects.count);
  return push_new(machine, (Pickled){PICKLED_TEXT, .text = text});
}

// Most containers are filled at once, and get no more room than that. Long ones double theirs.
static size_t room_for(size_t count) {
  enum { LONGEST_EXACT = 1000 };
  return count <= LONGEST_EXACT ? count : (size_t)2 << (63 - __builtin_clzll(count - 1));
}

// Moves the top of the stack, from `first` on, into a container.
static bool move_items(Machine *machine, size_t first, Pickled *container) {
  size_t added = machine->stack.count - first, count = container->count + added;
  if ((container->type != PICKLED_LIST && (container->type != PICKLED_DICT || added % 2)) ||
      count > LIMIT_EVENTS)
    return false;
  if (added == 0)
    return true;
  if (count > room_for(container->count))
    container->items = memory_resize(container->items, room_for(count), sizeof(Value));
  memcpy(container->items + container->count, machine->stack.items + first, added * sizeof(Value));
  container->count = (uint32_t)count;
  machine->stack.count = first;
  return true;
}

static bool gather(Machine *machine, Action action, size_t arity) {
  size_t first = machine->stack.count - arity;
  if (action == TUPLE_FROM_MARK || action == ADD_FROM_MARK)
    first = machine->marks.count ? machine->marks.items[--machine->marks.count] : SIZE_MAX;
  if (first > machine->stack.count)
    return false;
  if (action == ADD || action == ADD_FROM_MARK)
    return first > 0 &&
           move_items(machine, first, &machine->pickle->objects.items[machine->stack.items[first - 1]]);
  Pickled tuple = {.type = PICKLED_LIST, .items = NULL};
  return move_items(machine, first, &tuple) && push_new(machine, tuple);
}

// Python numbers the memo's places in order.
static bool remember(Machine *machine, uint64_t place) {
  if (machine->stack.count == 0 || place > machine->memo.count + 1)
    return false;
  vec_extend(&machine->memo, place + 1, 0);
  machine->memo.items[place] = vec_last(&machine->stack);
  return true;
}

// False if the pickle is damaged.
static inline bool perform(Machine *machine, Action action, uint64_t operand, size_t arity) {
  switch (action) {
  case RECALL:
    if (operand >= machine->memo.count)
      return false;
    vec_push(&machine->stack, machine->memo.items[operand]);
    return true;
  case NOTHING:
    vec_push(&machine->stack, 0);
    return true;
  case INTEGER:
    return push_integer(machine, (int32_t)operand);
  case LONG:
  case TEXT:
    return push_bytes(machine, action, operand);
  case MARK:
    vec_push(&machine->marks, (uint32_t)machine->stack.count);
    return true;
  case LIST:
  case DICT:
    return push_new(machine, (Pickled){action == LIST ? PICKLED_LIST : PICKLED_DICT, .items = NULL});
  case TUPLE:
  case TUPLE_FROM_MARK:
  case ADD:
  case ADD_FROM_MARK:
    return gather(machine, action, arity);
  case REMEMBER:
  case REMEMBER_NEXT:
    return remember(machine, action == REMEMBER ? operand : machine->memo.count);
  default:
    return action == IGNORED;
  }
}

static bool run(Machine *machine, Error *error) {
  enum { LONGEST_HEAD = 9 };
  Window *window = &machine->window;
  for (;;) {
    window_need(window, LONGEST_HEAD);
    uint64_t offset = window_offset(window);
    unsigned char opcode = (unsigned char)*window->unread.begin;
    Action action = OPCODES[opcode].action;
    size_t width = OPCODES[opcode].width;
    machine->is_cut = slice_length(window->unread) <= width;
    if (!machine->is_cut) {
      uint64_t operand = little_endian(window->unread.begin + 1, width);
      window->unread.begin += 1 + width;
      if (perform(machine, action, operand, OPCODES[opcode].arity))
        continue;
    }
    if (window->failed)
      return false;
    if (machine->is_cut)
      return fail(error, "the pickle is cut short at byte %ju, so none of it can be used; dump it again",
                  (uintmax_t)offset);
    if (action == STOP && machine->stack.count == 1)
      return true;
    if (action == REFUSED)
      return fail(error,
                  "at byte %ju the pickle has opcode 0x%02X, which names or calls code, or is damage; "
                  "a snapshot holds only data, so this was refused, and nothing was run",
                  (uintmax_t)offset, opcode);
    return fail(error, "the pickle is damaged at byte %ju; copy or dump it again", (uintmax_t)offset);
  }
}

bool pickle_read(Source *source, Pickle *pickle, Error *error) {
  *pickle = (Pickle){0};
  vec_push(&pickle->objects, (Pickled){.type = PICKLED_OTHER});
  Machine machine = {pickle, .window = window_on(source, error)};
  bool succeeded = run(&machine, error);
  pickle->root = succeeded ? machine.stack.items[0] : 0;
  if (succeeded && window_need(&machine.window, 1))
    succeeded = fail(error, "more follows the pickle at byte %ju; name each snapshot as a file of its own",
                     (uintmax_t)window_offset(&machine.window));
  window_free(&machine.window);
  vec_free(&machine.stack);
  vec_free(&machine.marks);
  vec_free(&machine.memo);
  return succeeded && !machine.window.failed;
}

void pickle_free(Pickle *pickle) {
  vec_each (object, &pickle->objects)
    if (object->count > 0)
      free(object->items);
  vec_free(&pickle->objects);
  vec_free(&pickle->text_values);
  pool_free(&pickle->texts);
}

// Only so many keys are tried, so that a large dict that is shared many times cannot take long.
Value pickle_member(const Pickle *pickle, Value dict, Value key) {
  enum { MOST_KEYS = 100 };
  const Pickled *object = &pickle->objects.items[dict];
  for (size_t i = 0; object->type == PICKLED_DICT && i < min_size(object->count / 2, MOST_KEYS); i++)
    if (object->items[2 * i] == key)
      return object->items[2 * i + 1];
  return 0;
}

Values pickle_items(const Pickle *pickle, Value list) {
  const Pickled *object = &pickle->objects.items[list];
  return object->type == PICKLED_LIST ? (Values){object->items, object->count} : (Values){0};
}

int64_t pickle_integer(const Pickle *pickle, Value value) {
  const Pickled *object = &pickle->objects.items[value];
  return object->type == PICKLED_INTEGER ? object->integer : BLANK;
}

Slice pickle_text(const Pickle *pickle, Value value) {
  const Pickled *object = &pickle->objects.items[value];
  return object->type == PICKLED_TEXT ? pool_slice(&pickle->texts, object->text) : slice_of("");
}

Value pickle_find_text(const Pickle *pickle, const char *text) {
  uint32_t id = pool_find(&pickle->texts, text, strlen(text));
  return id == NONE ? NONE : pickle->text_values.items[id];
}
