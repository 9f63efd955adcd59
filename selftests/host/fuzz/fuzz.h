/* SPDX-License-Identifier: GPL-2.0 */
/* What the fuzz targets share. */
#ifndef FUZZ_H
#define FUZZ_H

#include "lib/message.h"

/* Each target has this. It may die(), if that is a fit answer to its input. */
void fuzz(const uint8_t *data, size_t size);
extern const bool fuzz_may_die;

/* Ends the run with a finding, unless @holds. */
void require(bool holds, const char *what);

/* Whether there is nothing but printable ASCII and the bytes of @also. */
bool is_plain(const char *text, size_t size, const char *also);

#endif
