// SPDX-License-Identifier: GPL-2.0
/*
 * Writes the log to serial consoles from an NMI.
 *
 * During an oops a serial driver only tries its lock, and polls the port with a time limit. Other
 * consoles promise no such thing. Those that use nbcon can only be taken over by the kernel.
 */
#include <linux/console.h>
#include <linux/delay.h>
#include <linux/kmsg_dump.h>
#include <linux/serial_core.h>

#include "compat/uart.h"

/* More than a report has. */
#define MAX_RECORDS	256
/* In which a console at 9600 baud writes a line. */
#define LINE_MS		100

/* A bit lock that nobody waits for, and what it covers. */
static unsigned long busy;
static char line[1024];

/* A CPU that drains a flood takes no interrupts either, but will get to our lines. */
static bool is_being_written(const struct console *console)
{
	u64 seq = READ_ONCE(console->seq);

	for (int ms = 0; ms < LINE_MS && is_console_locked(); ms++) {
		udelay(USEC_PER_MSEC);
		if (READ_ONCE(console->seq) != seq)
			return true;
	}
	return false;
}

static void flush(struct console *console)
{
	u64 seq = READ_ONCE(console->seq), first;
	struct kmsg_dump_iter iter;
	size_t len;

	kmsg_dump_rewind(&iter);
	if (seq >= iter.next_seq || is_being_written(console))
		return;
	first = max(seq, iter.next_seq - min_t(u64, iter.next_seq, MAX_RECORDS));
	iter.cur_seq = first;
	oops_in_progress++;
	for (int i = 0; i < MAX_RECORDS; i++) {
		int priority, text;

		if (!kmsg_dump_get_line(&iter, true, line, sizeof(line) - 1, &len))
			break;
		/* It begins with its priority, as "<4>". */
		line[len] = '\0';
		if (sscanf(line, "<%d>%n", &priority, &text) == 1 &&
		    priority % 8 < console_loglevel)
			console->write(console, line + text, len - text);
	}
	oops_in_progress--;
	/* If any were left out, the console gets them all once the machine recovers. */
	if (first == seq)
		WRITE_ONCE(console->seq, iter.cur_seq);
}

void nw_flush_uarts(void)
{
	struct console *console;
	int cookie;

	/* There, the lock that they try is one that sleeps. */
	if (IS_ENABLED(CONFIG_PREEMPT_RT) || test_and_set_bit_lock(0, &busy))
		return;
	cookie = console_srcu_read_lock();
	for_each_console_srcu(console) {
		short flags = console_srcu_read_flags(console);

		if (console->device == uart_console_device && console->write &&
		    (flags & (CON_ENABLED | NW_CON_UNUSABLE)) == CON_ENABLED)
			flush(console);
	}
	console_srcu_read_unlock(cookie);
	clear_bit_unlock(0, &busy);
}
