/* SPDX-License-Identifier: GPL-2.0 */
/* --every: one recording after another. A thread writes the last while the next is taken. */
#ifndef RECORD_ROTATION_H
#define RECORD_ROTATION_H

#include <pthread.h>
#include <time.h>

#include "recording.h"

/**
 * struct rotation - the first two fields are the caller's, and the rest starts as zeros
 * @patterns: for strftime(); ends with NULL
 * @seconds: in each recording
 * @due_ns: when the present one should end
 * @named_at: the time that its names show
 * @ended: the last recording, while it waits for names
 * @writer: is writing @written
 * @written: the last recording after that, until @writer has been joined
 * @failed: a file could not be written
 *
 * The main thread writes every field but @failed. That, and what @written points to, are
 * @writer's from its start until it has been joined.
 */
struct rotation {
	char *const *patterns;
	long seconds;
	uint64_t due_ns;
	time_t named_at;
	struct recording *ended;
	pthread_t writer;
	struct recording *written;
	bool failed;
};

/* Ends the program unless each pattern gives names that differ and can be written. */
void rotation_check(const struct rotation *rotation);

/* From here on, a pipe that closes on our output or our messages does not end the program. */
void rotation_outlive_readers(void);

/* Returns the first recording. */
struct recording *rotation_begin(struct rotation *rotation, const struct recorder *recorder);

/* Returns @recording, or if its time is up the next. Call it straight after a poll. */
struct recording *rotation_turn(struct rotation *rotation, struct recorder *recorder,
				struct recording *recording);

/* Writes and frees the last one. Returns whether every file has been written. */
bool rotation_end(struct rotation *rotation, struct recorder *recorder,
		  struct recording *recording);

#endif
