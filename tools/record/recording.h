/* SPDX-License-Identifier: GPL-2.0 */
/* One stretch of a recorder's time, and the files that it goes to. */
#ifndef RECORD_RECORDING_H
#define RECORD_RECORDING_H

#include "recorder.h"

struct recording;

/* Ends the program unless @path names a format and can be written. */
void recording_check(const char *path);

/* @paths ends with NULL, and is copied. */
struct recording *recording_begin(const struct recorder *recorder, char *const *paths);

/* recorder_poll() into it. */
void recording_poll(struct recording *recording, struct recorder *recorder);

/* Gives a sample to the files that keep each one. Its first argument is the recording. */
named_sample_fn recording_stream;

struct profile *recording_profile(struct recording *recording);

/* Whether it has files, and it is known already that none of them can be written. */
bool recording_all_failed(const struct recording *recording);

/* Needs no recorder, so any thread may call it. Says why, and returns false, if a file fails. */
bool recording_write(struct recording *recording);

/* Only after recording_write(). */
void recording_free(struct recording *recording);

#endif
