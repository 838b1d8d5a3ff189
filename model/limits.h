// Input past one of these is refused. docs/inputs.md states them for users.
#pragma once

enum {
  MIB = 1 << 20,
  LIMIT_EVENT_BYTES = 64 * MIB, // also one metadata value
  LIMIT_JSON_DEPTH = 512,
  LIMIT_DISTINCT_TEXTS = 4000000, // in one trace
  LIMIT_DISTINCT_TEXT_BYTES = 256 * MIB,
  LIMIT_THREADS = 2000000,
  LIMIT_RANKS = 16384, // in one merged file
  LIMIT_EVENTS = 2000000000,
  LIMIT_EXPANSION = 2000, // unpacked bytes for each packed one, once there are more than
  EXPANSION_FREE_BYTES = 1024 * MIB,
  LIMIT_WINDOW_BITS = 30, // of zstd's window and xz's dictionary
  LIMIT_PACKINGS = 8,     // compressions and archives, one inside the other
  LIMIT_ARCHIVE_MEMBERS = 1000000,
  LIMIT_LINE_BYTES = 64 * MIB, // of a log
  LIMIT_CSV_BYTES = 256 * MIB,
  LIMIT_SUMMARY_ROWS = 1000000, // of the printed tables or the CSV in one input
  LIMIT_STACK_DEPTH = 4096,
  LIMIT_GRAPH_DEPTH = 256,     // of blocks and subgraphs
  LIMIT_GRAPH_ITEMS = 4000000, // nodes, values and operands of the graphs in one input
  LIMIT_NODE_PARTS = 1024,     // attributes, or blocks, of one node
  LIMIT_GRAPHS = 10000,
  LIMIT_OPEN_GRAPHS = 1024,   // whose lines are interleaved in a log
  LIMIT_SCRIPT_DEPTH = 100,   // of expressions, and of branches
  LIMIT_SCRIPT_STEPS = 20000, // statements and operations that are compiled
  LIMIT_SCRIPT_BYTES = MIB,
};
