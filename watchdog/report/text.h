/* SPDX-License-Identifier: GPL-2.0 */
/* Lines of text, within a budget. Also compiled on the host. */
#ifndef NW_TEXT_H
#define NW_TEXT_H

#include <linux/kernel.h>

#include "sample.h"
#include "watchdog/incident/function.h"
#include "watchdog/incident/profile.h"

/* Less than a record of the kernel's log takes. */
#define NW_LINE_LEN	800

/* The most that syslog(2) adds to a line: level, time, caller and newline. */
#define NW_LINE_COST	30

/**
 * struct nw_text - a writer, which belongs to its one user
 * @emit: takes each line that is within the budget
 * @hides_addresses: its reader may not know where anything is in the kernel
 * @budget: how many bytes all lines may cost
 * @used: how many they have cost
 * @dropped: how many lines did not fit; none is let through after the first
 * @len: of @line
 * @line: the one being written, which is cut at its end
 */
struct nw_text {
	void (*emit)(struct nw_text *text, const char *line);
	bool hides_addresses;
	size_t budget;
	size_t used;
	unsigned int dropped;
	size_t len;
	char line[NW_LINE_LEN];
};

/**
 * struct nw_cpu_list - a list such as 1,2,5-9 in the making; start with zeros
 * @count: how many CPUs have been added
 * @first: of the range that is not written yet
 * @last: of that range
 * @start: where the list begins in the line
 */
struct nw_cpu_list {
	unsigned int count;
	unsigned int first;
	unsigned int last;
	size_t start;
};

static inline u64 nw_ms(u64 ns)
{
	return ns / 1000000;
}

/* Context: Any, for all of these. */
__printf(2, 3) void nw_add(struct nw_text *text, const char *fmt, ...);
void nw_end_line(struct nw_text *text);

#define nw_line(text, ...) ({ struct nw_text *text_ = (text); \
			      nw_add(text_, __VA_ARGS__); nw_end_line(text_); })

/* Someone else's text: backslashes, bytes in @also and all but printable ASCII become \xNN. */
void nw_add_escaped(struct nw_text *text, const char *from, size_t max, const char *also);
void nw_add_comm(struct nw_text *text, const char *comm);

/* As nw_lookup(). Code that has no name goes by its address, unless that is hidden. */
void nw_name_function(const struct nw_text *text, struct nw_symbol *symbol, u64 address);

/* "NAME [MODULE]" */
void nw_add_function(struct nw_text *text, u64 address);

/* In rising order. A long list is cut short, and then says how many there are. */
void nw_add_cpu(struct nw_text *text, struct nw_cpu_list *list, unsigned int cpu);
void nw_end_cpus(struct nw_text *text, struct nw_cpu_list *list);

/* A line for each frame, as long as @room bytes last. Returns false if they did not. */
bool nw_say_frames(struct nw_text *text, const u64 *frames, unsigned int nr_frames, size_t room);

/* The same, and a line that says so if frames are missing. */
void nw_say_stack(struct nw_text *text, const struct nw_stack *stack, size_t room);

#endif
