// SPDX-License-Identifier: GPL-2.0
/*
 * await_log SECONDS PATTERN...
 *
 * Waits until the kernel's log has, since it was last cleared, a line for each
 * extended regular expression in turn. Exits with 1 if that takes too long.
 */
#define _GNU_SOURCE
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* A CPU that logs a line while it is stuck cannot wake us. */
#define LOOK_AGAIN_MS 200

static time_t seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec;
}

/* Returns NULL once the deadline has passed. */
static const char *next_line(int fd, time_t deadline)
{
	static char record[8192];

	while (seconds() <= deadline) {
		ssize_t len = read(fd, record, sizeof(record) - 1);

		if (len > 0) {
			record[len] = '\0';
			*strchrnul(record, '\n') = '\0';
			return strchr(record, ';') + 1;
		}
		/* The other says that lines were overwritten before we read them. */
		if (errno == EAGAIN)
			poll(&(struct pollfd) { fd, POLLIN, 0 }, 1, LOOK_AGAIN_MS);
		else if (errno != EPIPE)
			err(2, "/dev/kmsg");
	}
	return NULL;
}

int main(int argc, char **argv)
{
	int fd = open("/dev/kmsg", O_RDONLY | O_NONBLOCK);
	time_t deadline;

	if (argc < 3)
		errx(2, "usage: await_log SECONDS PATTERN...");
	if (fd < 0 || lseek(fd, 0, SEEK_DATA) < 0)
		err(2, "/dev/kmsg");
	deadline = seconds() + atoi(argv[1]);
	for (int i = 2; i < argc; i++) {
		const char *line;
		regex_t pattern;

		if (regcomp(&pattern, argv[i], REG_EXTENDED | REG_NOSUB))
			errx(2, "'%s' is no regular expression", argv[i]);
		do {
			line = next_line(fd, deadline);
			if (!line)
				errx(1, "waited in vain for '%s' in the log", argv[i]);
		} while (regexec(&pattern, line, 0, NULL, 0));
		regfree(&pattern);
	}
	return 0;
}
