// What a program built on these libraries sets up once.
#pragma once

// Makes running out of memory a clear error, and keeps signals from leaving half-written files.
void process_set_up(void);
