// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel's earlier complaints that a spinning lock may have been left held. The log is read
 * backwards, so a sequel, which names a complaint's task, comes before that complaint.
 */
#include <linux/limits.h>
#include <linux/sched/clock.h>

#include "complaint.h"
#include "message.h"

/* How many messages after its complaint a sequel may come. Other CPUs can print in between. */
#define MAX_SEQUEL_DISTANCE 16

struct sequel {
	u64 seq;	/* 0 if there is none */
	u32 pid;
};

static bool is_near(const struct sequel *sequel, u64 seq)
{
	return sequel->seq && sequel->seq - seq <= MAX_SEQUEL_DISTANCE;
}

/* Two sequels in a row are of two complaints that were printed at once, and of either. */
static void keep_sequel(struct sequel *sequel, u64 seq, u32 pid)
{
	sequel->pid = is_near(sequel, seq) ? 0 : pid;
	sequel->seq = seq;
}

static u32 take_sequel(struct sequel *sequel, u64 seq)
{
	u32 pid = is_near(sequel, seq) ? sequel->pid : 0;

	sequel->seq = 0;
	return pid;
}

static u64 age_of(const struct nw_message *message, u64 now)
{
	if (!message->has_time)
		return U64_MAX;
	return now > message->time_ns ? now - message->time_ns : 0;
}

static bool has_pid(const struct nw_complaint *found, unsigned int count, u32 pid)
{
	while (count--) {
		if (found[count].pid == pid)
			return true;
	}
	return false;
}

static void copy_text(struct nw_complaint *complaint, const char *text)
{
	size_t len = 0;

	while (*text && len < sizeof(complaint->text) - 1) {
		char c = *text++;

		if (c == '\n') {
			c = ' ';
			while (*text == ' ')
				text++;
		}
		complaint->text[len++] = c >= ' ' && c <= '~' ? c : '?';
	}
	complaint->text[len] = '\0';
}

unsigned int nw_find_complaints(struct nw_complaint *found, unsigned int max, u64 max_age_ns,
				char *line, size_t line_size)
{
	struct sequel sequels[NW_NR_COMPLAINT_KINDS] = {};
	u64 now = local_clock(), first;
	struct kmsg_dump_iter iter;
	unsigned int count = 0;

	nw_seek_latest(&iter, NW_COMPLAINT_MESSAGES);
	first = iter.cur_seq;
	for (u64 seq = iter.next_seq; count < max && seq-- > first;) {
		struct nw_message message;
		struct nw_wording said;

		/* In place of a message that is lost, the log gives the next. */
		iter.cur_seq = seq;
		if (!nw_next_message(&iter, &message, line, line_size) || iter.cur_seq != seq + 1 ||
		    !*message.text || message.from_user)
			continue;
		if (age_of(&message, now) > max_age_ns)
			break;

		said = nw_parse_complaint(message.text);
		if (said.part == NW_PART_SEQUEL) {
			keep_sequel(&sequels[said.kind], seq, said.pid);
			continue;
		}
		if (said.part == NW_PART_OPENING)
			said.pid = take_sequel(&sequels[said.kind], seq);
		if (said.kind == NW_COMPLAINT_NONE || has_pid(found, count, said.pid))
			continue;
		found[count].kind = said.kind;
		found[count].pid = said.pid;
		found[count].age_ns = age_of(&message, now);
		copy_text(&found[count++], message.text);
	}
	return count;
}
