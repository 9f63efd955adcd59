// SPDX-License-Identifier: GPL-2.0
/*
 * usage: control {nmiwatch | kernel} {spinning | sleeping} THRESHOLD_MS LIMIT_MS <ANSWERS
 * In the guest, on CPU 0: plays each bug until that detector has reported the judged CPU or part,
 * or for LIMIT_MS. It prints "SEED begin", lines of "SEED {dmesg | incidents | tasks} TEXT", and
 * "SEED end OUTCOME". While a CPU is stuck it neither forks nor maps memory, as either could wait
 * for that CPU.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "process.h"
#include "tasks.h"

#define POLL_MS		40
/* For the rest of a report, and for a verdict that comes with the end. */
#define LINGER_MS	100
#define ENDING_MS	3000
#define TRIES		8
/* The module keeps the first incident of 16 causes, and one bug can bring six. */
#define CROWDED		10

struct census {
	/* Lockups, hogs and hung tasks in all. */
	int kept;
	long last_id;
	/* Of the incidents after a given id: one is of the judged CPU or part; one goes on. */
	bool judged, open;
};

static bool ours, sleeping;
static int threshold_ms, limit_ms, kmsg;
static char listing[1 << 21], log_text[1 << 20];
static size_t log_size;
/* Of the bug that is being played. */
static char answer[512];

static long now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* Adds what is new to log_text, as "dmesg -r" would print it. */
static void read_log(void)
{
	char record[8192];
	ssize_t size;

	while ((size = read(kmsg, record, sizeof(record) - 1)) > 0 || (size && errno == EPIPE)) {
		unsigned long level, us;
		int text = 0;

		if (size < 0 || log_size + sizeof(record) + 32 > sizeof(log_text))
			continue;
		record[size] = 0;
		if (sscanf(record, "%lu,%*u,%lu,%*[^;];%n", &level, &us, &text) == 2 && text)
			log_size += sprintf(log_text + log_size, "<%lu>[%5lu.%06lu] %.*s\n", level,
					    us / 1000000, us % 1000000,
					    (int)strcspn(record + text, "\n"), record + text);
	}
}

/* What came between two bugs, or in a try that was given up, matters only if it is a warning. */
static void skip_log(unsigned int seed)
{
	read_log();
	for (char *line = strtok(log_text, "\n"); line; line = strtok(NULL, "\n")) {
		if (strstr(line, "] WARNING:"))
			printf("%u dmesg %s\n", seed, line);
	}
	log_size = 0;
	log_text[0] = 0;
}

static void read_listing(void)
{
	int file = open("/proc/nmiwatch/incidents", O_RDONLY);
	size_t size = 0;
	ssize_t got;

	if (file < 0)
		err(1, "cannot open the incidents");
	while ((got = read(file, listing + size, sizeof(listing) - 1 - size)) > 0)
		size += got;
	listing[size] = 0;
	close(file);
}

/* The line must have that field. */
static const char *field(const char *line, const char *key)
{
	return strstr(line, key) + strlen(key);
}

static struct census count_incidents(long after, int judged)
{
	struct census census = { .last_id = after };

	if (!ours)
		return census;
	read_listing();
	for (const char *line = listing; (line = strstr(line, "\nincident ")); line++) {
		const char *kind = field(line, " kind=");
		bool grave = !strncmp(kind, "lockup", 6) || !strncmp(kind, "hog", 3);
		bool hung = !strncmp(kind, "hung", 4);
		long id = atol(field(line, " id="));

		census.kept += grave || hung;
		if (id <= after)
			continue;
		if (id > census.last_id)
			census.last_id = id;
		if (sleeping)
			census.judged |= hung && tasks_include(judged, atoi(field(line, " pid=")));
		else
			census.judged |= grave && atoi(field(line, " cpu=")) == judged;
		census.open |= !atoi(field(line, " ended="));
	}
	return census;
}

static bool log_has_answer(void)
{
	char copy[sizeof(answer)];

	snprintf(copy, sizeof(copy), "%s", answer);
	for (char *name = strtok(copy, ","); name; name = strtok(NULL, ",")) {
		if (strstr(log_text, name))
			return true;
	}
	return false;
}

/* The kernel reports each CPU by itself, so it also gets the time to report the culprit's. */
static bool is_reported(long after, int judged)
{
	char hard[48], soft[48];

	read_log();
	if (ours)
		return count_incidents(after, judged).judged;
	snprintf(hard, sizeof(hard), "hard LOCKUP on cpu %d", judged);
	snprintf(soft, sizeof(soft), "soft lockup - CPU#%d ", judged);
	return (strstr(log_text, hard) || strstr(log_text, soft)) && log_has_answer();
}

static int count_in_log(const char *text)
{
	int count = 0;

	for (const char *at = log_text; (at = strstr(at, text)); at++)
		count++;
	return count;
}

static bool has_ended(long after, int judged)
{
	read_log();
	return !count_incidents(after, judged).open &&
	       count_in_log("nmiwatch: hang of pid") >= count_in_log("nmiwatch: hung task:");
}

static void hold(int stage, long after, int judged, long end)
{
	if (sleeping)
		tasks_read(stage);
	while (!is_reported(after, judged) && now_ms() < end)
		usleep(POLL_MS * 1000);
	/* A second report, a later verdict or a false alarm may take another threshold. */
	usleep((sleeping ? threshold_ms : LINGER_MS) * 1000);
	if (sleeping) {
		tasks_read(stage);
		tasks_read_stacks();
	}
}

/* Returns 0 or an errno. Incidents up to *after are older than the bug. */
static int play(unsigned int seed, int judged, bool stops, long *after)
{
	/* A bug that stops us must end by itself: well after a hog's two thresholds. */
	int limit = stops && ours ? 4 * threshold_ms : limit_ms, error = 0;
	/* It must not inherit the file, whose closing ends the bug. */
	pid_t process = sleeping ? process_start(seed % 2) : 0;
	int stage = open("/sys/kernel/debug/acme", O_RDWR);
	/* A sleeping bug releases itself only if we fail to. */
	int release_ms = sleeping ? limit + 2 * threshold_ms + ENDING_MS : limit;
	char order[48];
	long end;

	if (stage < 0)
		err(1, "cannot open the bugs' file");
	*after = count_incidents(-1, judged).last_id;
	skip_log(seed);

	end = now_ms() + limit;
	if (write(stage, order, sprintf(order, "%u %d %d", seed, release_ms, threshold_ms / 4)) < 0)
		error = errno;
	else
		hold(stage, *after, judged, sleeping ? now_ms() + limit : end);
	close(stage);
	if (process)
		process_end(process);

	end = now_ms() + ENDING_MS;
	while (!has_ended(*after, judged) && now_ms() < end)
		usleep(POLL_MS * 1000);
	/* The verdict on a hand-over follows the end. */
	usleep(2 * LINGER_MS * 1000);
	count_incidents(*after, judged);
	read_log();
	return error;
}

static void print_results(unsigned int seed, long after)
{
	bool wanted = false;

	for (char *line = strtok(log_text, "\n"); line; line = strtok(NULL, "\n"))
		printf("%u dmesg %s\n", seed, line);
	log_size = 0;
	log_text[0] = 0;
	for (char *line = strtok(listing, "\n"); line; line = strtok(NULL, "\n")) {
		if (!strncmp(line, "incident ", 9))
			wanted = atol(field(line, " id=")) > after;
		if (wanted || line == listing)
			printf("%u incidents %s\n", seed, line);
	}
	tasks_print(seed);
}

static void load_afresh(void)
{
	char command[128], knob[32] = "";

	if (sleeping)
		snprintf(knob, sizeof(knob), "hung_thresh_ms=%d", threshold_ms);
	snprintf(command, sizeof(command),
		 "rmmod nmiwatch 2>/dev/null; modprobe nmiwatch watchdog_thresh_ms=%d %s",
		 threshold_ms, knob);
	if (system(command))
		errx(1, "cannot load nmiwatch");
	/* Freeing its init sections calls every CPU from ours, which a bug would hold up. */
	usleep(2 * LINGER_MS * 1000);
}

int main(int argc, char **argv)
{
	unsigned int seed;
	char trait[16];
	int judged;

	if (argc != 5)
		errx(2, "usage: control DETECTOR FAMILY THRESHOLD_MS LIMIT_MS <ANSWERS");
	ours = !strcmp(argv[1], "nmiwatch");
	sleeping = strcmp(argv[2], "spinning");
	threshold_ms = atoi(argv[3]);
	limit_ms = atoi(argv[4]);
	setvbuf(stdout, NULL, _IOFBF, 0);
	kmsg = open("/dev/kmsg", O_RDONLY | O_NONBLOCK);
	if (kmsg < 0 || lseek(kmsg, 0, SEEK_END) < 0 || mlockall(MCL_CURRENT | MCL_FUTURE))
		err(1, "cannot start");
	if (ours)
		load_afresh();

	while (scanf("%u %d %15s %511s%*[^\n]", &seed, &judged, trait, answer) == 4) {
		int error, tries = 0;
		long after;

		printf("%u begin\n", seed);
		fflush(stdout);
		do {
			if (count_incidents(-1, judged).kept > CROWDED)
				load_afresh();
			error = play(seed, judged, !strcmp(trait, "stops"), &after);
		} while ((error == EAGAIN || error == ETIME) && ++tries < TRIES);
		print_results(seed, after);
		printf("%u end %s\n", seed, error ? strerror(error) : "played");
		fflush(stdout);
	}
	return 0;
}
