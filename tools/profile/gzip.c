// SPDX-License-Identifier: GPL-2.0
/* Compresses a stream with zlib. */
#include <stdlib.h>

#define ZLIB_CONST
#include <zlib.h>

#include "gzip.h"
#include "lib/alloc.h"
#include "lib/message.h"

/* zlib's way to ask for a gzip header, and its default for the memory to use. */
#define WINDOW_BITS	(MAX_WBITS + 16)
#define MEMORY_LEVEL	8

struct gzip {
	FILE *to;
	z_stream stream;
};

struct gzip *gzip_open(FILE *to)
{
	struct gzip *gzip = xcalloc(1, sizeof(*gzip));
	int err = deflateInit2(&gzip->stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, WINDOW_BITS,
			       MEMORY_LEVEL, Z_DEFAULT_STRATEGY);

	if (err != Z_OK)
		die("cannot start zlib: %s", zError(err));
	gzip->to = to;
	return gzip;
}

static void pump(struct gzip *gzip, int flush)
{
	unsigned char chunk[4096];

	do {
		gzip->stream.next_out = chunk;
		gzip->stream.avail_out = sizeof(chunk);
		deflate(&gzip->stream, flush);
		fwrite(chunk, 1, sizeof(chunk) - gzip->stream.avail_out, gzip->to);
	} while (!gzip->stream.avail_out);
}

void gzip_write(struct gzip *gzip, const void *data, size_t size)
{
	gzip->stream.next_in = data;
	gzip->stream.avail_in = size;
	pump(gzip, Z_NO_FLUSH);
}

void gzip_close(struct gzip *gzip)
{
	pump(gzip, Z_FINISH);
	deflateEnd(&gzip->stream);
	free(gzip);
}
