/* SPDX-License-Identifier: GPL-2.0 */
/* Threads' names, for samples that come without one. */
#ifndef SYMBOLS_COMMS_H
#define SYMBOLS_COMMS_H

#include <sys/types.h>

#define COMM_BYTES 16

struct comms;

/* Starts with what /proc says. Free it with free(). */
struct comms *comms_open(void);
void comms_scan(struct comms *comms);

void comms_set(struct comms *comms, pid_t tid, const char *name);

/* COMM_BYTES that last until the next call; empty if the thread went unseen. */
const char *comms_get(struct comms *comms, pid_t tid);

#endif
