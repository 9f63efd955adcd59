/* SPDX-License-Identifier: GPL-2.0 */
/* The names that a process gives its generated code in /tmp/perf-PID.map. */
#ifndef SYMBOLS_JIT_H
#define SYMBOLS_JIT_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct jit;

/* Notes where the file is or will be, while the process is there to ask. Gives a reference. */
struct jit *jit_get(pid_t pid);
struct jit *jit_share(struct jit *jit);
void jit_put(struct jit *jit);

/* Reads what has been added to the file. A last line without an end counts only if @complete. */
void jit_refresh(struct jit *jit, bool complete);

/* The process has gone: reads the rest, and lets go of the file. */
void jit_finish(struct jit *jit);

/* NULL if the file has not named @address. */
const char *jit_name(const struct jit *jit, uint64_t address);

#endif
