/* SPDX-License-Identifier: GPL-2.0 */
/* A gzip stream into a file that is open already. */
#ifndef PROFILE_GZIP_H
#define PROFILE_GZIP_H

#include <stdio.h>

struct gzip;

/* A failed write is left for ferror(@to) to tell. */
struct gzip *gzip_open(FILE *to);
void gzip_write(struct gzip *gzip, const void *data, size_t size);
void gzip_close(struct gzip *gzip);

#endif
