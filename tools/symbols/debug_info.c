// SPDX-License-Identifier: GPL-2.0
/*
 * Collects each image's questions, and has them answered in rounds, by one reader at a time.
 *
 * A round opens the file anew, which for a large one is most of its cost. So after each comes a
 * rest, in which more questions gather. It is cut short only for an image whose answers are waited
 * for, or whose last process has gone: its file must not stay open.
 */
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/queue.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "budget.h"
#include "debug_file.h"
#include "debug_info.h"
#include "files.h"
#include "lib/clock.h"
#include "lib/lookup.h"
#include "lib/message.h"
#include "lib/text.h"

/* So readers that nobody waits for take a tenth of a CPU at most. */
#define REST_FACTOR	9

/* Between two rounds for one image, and after the last until its file is closed. */
#define GAP_NS		(500 * NSEC_PER_MSEC)

/* For a reader to end, and for an image that is in a hurry to get one. */
#define PATIENCE_NS	(60 * NSEC_PER_SEC)

struct questions {
	uint64_t *addresses;
	size_t count;
};

/**
 * struct debug_info - of one image
 * @name: for messages
 * @identity: see debug_info_identity()
 * @users: references
 * @disowned: its image has gone
 * @answers: known or not
 * @questions: for the next round
 * @input: its @fd is -1 while no file is held
 * @file_info: of that, when it was given
 * @given: since it last had no questions, a file has been given or found missing
 * @useless: a round has failed, so no more are tried
 * @active: it has questions or a file, and is in the queue, which has a reference
 * @link: in that
 * @rested_ns: when its next round may start
 * @hurried_ns: since when that is wanted, or zero
 */
struct debug_info {
	char *name;
	uint64_t identity;
	unsigned int users;
	bool disowned;
	struct answers answers;
	struct questions questions;
	struct debug_input input;
	struct stat file_info;
	bool given, useless, active;

	TAILQ_ENTRY(debug_info) link;
	uint64_t rested_ns, hurried_ns;
};

/* The longest without a round come first. */
static TAILQ_HEAD(, debug_info) queue = TAILQ_HEAD_INITIALIZER(queue);

/* The round that is under way, unless @info is NULL. @killed is a reader still to be reaped. */
static struct {
	struct debug_info *info;
	struct questions questions;
	pid_t reader, killed;
	FILE *output;
	uint64_t start_ns, hurried_ns, rested_ns;
} current;

struct debug_info *debug_info_new(const char *name, const struct build_id *id,
				  struct anchor *anchors, size_t nr_anchors)
{
	struct debug_info *info = xcalloc(1, sizeof(*info));

	info->name = escape(name, "");
	info->identity = hash_word(0, id->size && !nr_anchors ? hash_string(0, id->hex) :
								next_serial());
	info->input = (struct debug_input) { -1, -1, anchors, nr_anchors };
	return debug_info_share(info);
}

struct debug_info *debug_info_share(struct debug_info *info)
{
	info->users++;
	return info;
}

void debug_info_put(struct debug_info *info)
{
	if (--info->users)
		return;
	answers_free(&info->answers);
	for (size_t i = 0; i < info->input.nr_anchors; i++)
		free(info->input.anchors[i].name);
	free(info->input.anchors);
	free(info->name);
	free(info);
}

uint64_t debug_info_identity(const struct debug_info *info)
{
	return info->identity;
}

static void activate(struct debug_info *info)
{
	if (info->active)
		return;
	info->active = true;
	debug_info_share(info);
	TAILQ_INSERT_TAIL(&queue, info, link);
}

static void deactivate(struct debug_info *info)
{
	if (info->input.fd >= 0)
		close(info->input.fd);
	if (info->input.shared_fd >= 0)
		close(info->input.shared_fd);
	info->input.fd = -1;
	info->input.shared_fd = -1;
	info->given = false;
	info->active = false;
	TAILQ_REMOVE(&queue, info, link);
	debug_info_put(info);
}

static void add_question(struct questions *questions, uint64_t address)
{
	questions->addresses = grow(questions->addresses, questions->count, sizeof(address));
	questions->addresses[questions->count++] = address;
}

const struct answer *debug_info_ask(struct debug_info *info, uint64_t address)
{
	struct answer *answer = answers_find(&info->answers, address);

	if (answer || info->useless)
		return answer;
	answer = answers_add(&info->answers, address);
	if (!answer)
		return NULL;
	add_question(&info->questions, address);
	activate(info);
	return answer;
}

static void give_up_on(struct debug_info *info, const char *why)
{
	if (!info->useless)
		note("the debug information of %s %s, so functions that were inlined there may count as their callers",
		     info->name, why);
	info->useless = true;
}

bool debug_info_wants_file(const struct debug_info *info)
{
	return info->questions.count && !info->given;
}

void debug_info_give_file(struct debug_info *info, int fd, pid_t pid)
{
	bool needed;

	activate(info);
	info->given = true;
	info->input.fd = fd;
	if (info->rested_ns < monotonic_ns())
		info->rested_ns = monotonic_ns();
	if (fd < 0)
		return;
	fstat(fd, &info->file_info);
	info->input.shared_fd = debug_file_shared(fd, pid, &needed);
	if (needed && info->input.shared_fd < 0)
		give_up_on(info, "lacks the file that its .gnu_debugaltlink names");
}

void debug_info_hurry(struct debug_info *info)
{
	if (info->questions.count && !info->hurried_ns)
		info->hurried_ns = monotonic_ns();
}

void debug_info_disown(struct debug_info *info)
{
	if (!info)
		return;
	info->disowned = true;
	debug_info_hurry(info);
	debug_info_put(info);
}

/* They are known to be nothing. */
static void drop_questions(struct debug_info *info)
{
	for (size_t i = 0; i < info->questions.count; i++)
		answers_find(&info->answers, info->questions.addresses[i])->known = true;
	free(info->questions.addresses);
	info->questions = (struct questions) {};
	info->hurried_ns = 0;
}

static int compare_addresses(const void *left, const void *right)
{
	uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;

	return (a > b) - (a < b);
}

static void start_round(struct debug_info *info, uint64_t now)
{
	const struct questions *questions = &info->questions;
	int out = memfd_create("answers", MFD_CLOEXEC);

	/* So that a reader needs few units at a time. */
	qsort(questions->addresses, questions->count, sizeof(uint64_t), compare_addresses);
	current.output = fdopen(out, "r");
	current.reader = -1;
	if (current.output)
		current.reader = debug_reader_start(&info->input, questions->addresses,
						    questions->count, out, budget_left());
	if (current.reader < 0) {
		give_up_on(info, "needs a process to read it, which cannot be started");
		drop_questions(info);
		if (current.output)
			fclose(current.output);
		return;
	}
	current.info = info;
	current.questions = info->questions;
	current.start_ns = now;
	current.hurried_ns = info->hurried_ns;
	info->questions = (struct questions) {};
	info->hurried_ns = 0;
	TAILQ_REMOVE(&queue, info, link);
	TAILQ_INSERT_TAIL(&queue, info, link);
}

/* Returns how many have come. */
static size_t take_answers(struct debug_info *info)
{
	size_t done = 0;

	rewind(current.output);
	for (; done < current.questions.count; done++) {
		struct answer *answer =
			answers_find(&info->answers, current.questions.addresses[done]);

		if (!answers_read(&info->answers, answer, current.output))
			break;
		answer->known = true;
	}
	return done;
}

/* libdw frees nothing. So where a reader has run out of memory on its way, the next goes on. */
static void end_round(uint64_t now)
{
	struct debug_info *info = current.info;
	size_t done = 0;

	if (file_is_unchanged(info->input.fd, &info->file_info))
		done = take_answers(info);
	else
		give_up_on(info, "was written over before it had been read");
	if (!done)
		give_up_on(info, "is damaged, or too large for the cap on symbols");
	if (done < current.questions.count && current.hurried_ns)
		info->hurried_ns = current.hurried_ns;
	while (done < current.questions.count)
		add_question(&info->questions, current.questions.addresses[done++]);
	if (info->disowned)
		debug_info_hurry(info);
	free(current.questions.addresses);
	fclose(current.output);
	info->rested_ns = now + GAP_NS;
	current.info = NULL;
}

/* It is not waited for: it may be stuck on the file. */
static void kill_reader(uint64_t now)
{
	kill(current.reader, SIGKILL);
	current.killed = current.reader;
	end_round(now);
}

static uint64_t ns_of(struct timeval time)
{
	return time.tv_sec * NSEC_PER_SEC + time.tv_usec * 1000;
}

static void check_round(uint64_t now)
{
	struct rusage usage = {};

	if (wait4(current.reader, NULL, WNOHANG, &usage)) {
		uint64_t took_ns = ns_of(usage.ru_utime) + ns_of(usage.ru_stime);

		current.rested_ns = now + REST_FACTOR * took_ns;
		end_round(now);
	} else if (now > current.start_ns + PATIENCE_NS) {
		give_up_on(current.info, "takes too long to read");
		kill_reader(now);
	}
}

/* Drops what will not be answered, and files that are not needed. Returns who is next, or NULL. */
static struct debug_info *tend_queue(uint64_t now)
{
	struct debug_info *next = NULL;

	for (struct debug_info *info = TAILQ_FIRST(&queue), *rest; info; info = rest) {
		bool rested = now >= info->rested_ns;

		rest = TAILQ_NEXT(info, link);
		/* That is the fault of those before it, so its later questions are still asked. */
		if (info->hurried_ns && now > info->hurried_ns + PATIENCE_NS) {
			note("the debug information of %s has not been read in time, so some functions that were inlined there count as their callers",
			     info->name);
			drop_questions(info);
		}
		if (info->useless || info->input.fd < 0)
			drop_questions(info);
		if (!info->questions.count) {
			if (info != current.info && (rested || info->disowned))
				deactivate(info);
		} else if (info->hurried_ns ? !next || !next->hurried_ns :
					      !next && rested && now >= current.rested_ns) {
			next = info;
		}
	}
	return next;
}

void debug_info_poll(void)
{
	struct debug_info *next;
	uint64_t now;

	if (current.killed && waitpid(current.killed, NULL, WNOHANG))
		current.killed = 0;
	if (TAILQ_EMPTY(&queue))
		return;
	now = monotonic_ns();
	if (current.info)
		check_round(now);
	next = tend_queue(now);
	if (next && !current.info)
		start_round(next, now);
}

void debug_info_wait(void)
{
	struct pollfd end = { .events = POLLIN };

	if (!current.info)
		return;
	end.fd = (int)syscall(SYS_pidfd_open, current.reader, 0);
	poll(&end, 1, 100);
	if (end.fd >= 0)
		close(end.fd);
}

void debug_info_stop(void)
{
	if (current.info) {
		current.info->useless = true;
		kill_reader(monotonic_ns());
	}
	for (struct debug_info *info = TAILQ_FIRST(&queue), *rest; info; info = rest) {
		rest = TAILQ_NEXT(info, link);
		drop_questions(info);
		deactivate(info);
	}
}
