// SPDX-License-Identifier: GPL-2.0
/* Draws and clears the progress line. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/clock.h"
#include "progress.h"

#define REDRAW_NS	(250 * NSEC_PER_MSEC)
#define ERASE_REST	"\033[K"

static uint64_t shown_ns;

static bool may_draw(void)
{
	return tcgetpgrp(STDERR_FILENO) == getpgrp() && strcmp(getenv("TERM") ?: "", "dumb") != 0;
}

void progress_show(const struct profile *profile)
{
	if (monotonic_ns() < shown_ns + REDRAW_NS || !may_draw())
		return;
	shown_ns = monotonic_ns();
	/* The cursor goes back to the margin, so that any message takes the line over. */
	fprintf(stderr, "\r%.0f s: %" PRIu64 " samples, %" PRIu64 " lost" ERASE_REST "\r",
		(double)profile->duration_ns / NSEC_PER_SEC, profile->samples, profile->lost);
}

void progress_clear(void)
{
	if (shown_ns && may_draw())
		fputs("\r" ERASE_REST, stderr);
}
