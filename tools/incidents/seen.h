/* SPDX-License-Identifier: GPL-2.0 */
/* A file of the incidents that have been shown, so that the next run does not show them again. */
#ifndef INCIDENTS_SEEN_H
#define INCIDENTS_SEEN_H

#include "incidents.h"

/*
 * Each gets only its id, its time, whether it had ended and, unless the file is an older
 * release's, its verdict. There are none if there is no file.
 */
void incidents_read_seen(struct incidents *seen, const char *path);

/* Says why if it fails. */
void incidents_write_seen(const struct incidents *seen, const char *path);

#endif
