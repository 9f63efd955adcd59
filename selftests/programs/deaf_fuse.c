// SPDX-License-Identifier: GPL-2.0
/*
 * usage: deaf_fuse DIR
 * Mounts a FUSE filesystem there, and answers nothing but the handshake. Prints "mounted", and
 * then "ignored OPCODE" for each request. Once it is killed, all that wait for it get an error.
 */
#include <err.h>
#include <fcntl.h>
#include <linux/fuse.h>
#include <stdio.h>
#include <sys/mount.h>
#include <unistd.h>

#define MAX_WRITE 4096

static void shake_hands(int fd, const struct fuse_in_header *request)
{
	struct {
		struct fuse_out_header header;
		struct fuse_init_out init;
	} reply = {
		.header = { .len = sizeof(reply), .unique = request->unique },
		.init = {
			.major = FUSE_KERNEL_VERSION,
			.minor = FUSE_KERNEL_MINOR_VERSION,
			.max_write = MAX_WRITE,
		},
	};

	if (write(fd, &reply, sizeof(reply)) < 0)
		err(1, "cannot answer the handshake");
}

int main(int argc, char **argv)
{
	static union {
		struct fuse_in_header header;
		char room[FUSE_MIN_READ_BUFFER + MAX_WRITE];
	} request;
	char options[64];
	int fd;

	if (argc != 2)
		errx(2, "usage: deaf_fuse DIR");
	fd = open("/dev/fuse", O_RDWR);
	if (fd < 0)
		err(1, "/dev/fuse");
	snprintf(options, sizeof(options), "fd=%d,rootmode=40000,user_id=0,group_id=0", fd);
	if (mount("deaf", argv[1], "fuse", 0, options))
		err(1, "cannot mount %s", argv[1]);
	setlinebuf(stdout);
	while (read(fd, &request, sizeof(request)) > 0) {
		if (request.header.opcode == FUSE_INIT) {
			shake_hands(fd, &request.header);
			puts("mounted");
		} else {
			printf("ignored %u\n", request.header.opcode);
		}
	}
	return 0;
}
