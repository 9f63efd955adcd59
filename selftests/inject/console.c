// SPDX-License-Identifier: GPL-2.0
/* Consoles: a driver that floods a slow one, and a task that gets to write it all. */
#include <linux/console.h>
#include <linux/delay.h>
#include <linux/nmi.h>

#include "compat.h"
#include "console.h"

#define LINE_MS		20
#define FIRST_BURST	150

static void add_console(struct console *console)
{
	/* Unregistering clears this. */
	console->flags |= CON_ENABLED;
	register_console(console);
}

static const struct fault *flood;
static bool draining;

static void inject_console_write(struct console *console, const char *text, unsigned int len)
{
	const struct fault *fault = READ_ONCE(flood);

	if (!fault || fault_is_over(fault))
		return;
	WRITE_ONCE(draining, true);
	if (fault->arg)
		touch_nmi_watchdog();
	mdelay(LINE_MS);
}

static struct console slow_console = {
	.name = "inject",
	.write = inject_console_write,
};

/* As from an NMI or the scheduler: whoever has the console keeps it. */
static __printf(1, 2) void log_deferred(const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	vprintk_emit(0, LOGLEVEL_SCHED, NULL, fmt, args);
	va_end(args);
}

/* Starts once something is being printed. Each line is followed by @filler that none shows. */
static void flood_console(const struct fault *fault, struct console *console, unsigned int filler)
{
	WRITE_ONCE(draining, false);
	WRITE_ONCE(flood, fault);
	inject_begun();
	while (!READ_ONCE(draining) && !fault_is_over(fault))
		burn();
	for (unsigned int i = 0; !fault_is_over(fault); i++) {
		log_deferred(KERN_ALERT "acme0: ring overrun at slot %u\n", i);
		for (unsigned int more = 0; more < filler; more++)
			log_deferred(KERN_DEBUG "acme0: ring overrun at slot %u\n", i);
		if (i > FIRST_BURST)
			usleep_range(LINE_MS * USEC_PER_MSEC / 2, LINE_MS * USEC_PER_MSEC);
	}
	WRITE_ONCE(flood, NULL);
	unregister_console(console);
}

/* The console touches the watchdog if ARG is 1. */
static void inject_flood(const struct fault *fault)
{
	add_console(&slow_console);
	flood_console(fault, &slow_console, 0);
}

/* One that turns the whole log over in seconds. */
static void inject_deluge(const struct fault *fault)
{
	add_console(&slow_console);
	flood_console(fault, &slow_console, 50);
}

#ifndef INJECT_NO_NBCON
static DEFINE_RAW_SPINLOCK(port_lock);

static void inject_port_lock(struct console *console, unsigned long *flags)
	__acquires(&port_lock)
{
	raw_spin_lock_irqsave(&port_lock, *flags);
}

static void inject_port_unlock(struct console *console, unsigned long flags)
	__releases(&port_lock)
{
	raw_spin_unlock_irqrestore(&port_lock, flags);
}

static noinline void inject_nbcon_write(struct console *console,
					struct nbcon_write_context *context)
{
	const struct fault *fault = READ_ONCE(flood);
	struct fault line;

	if (!fault)
		return;
	WRITE_ONCE(draining, true);
	line = fault_within(fault, fault->arg ?: LINE_MS);
	burn_until_over(&line);
}

static struct console nbcon_console = {
	.name = "inject",
	.flags = CON_NBCON,
	.write_atomic = inject_nbcon_write,
	.write_thread = inject_nbcon_write,
	.device_lock = inject_port_lock,
	.device_unlock = inject_port_unlock,
};

/* Through nbcon. The console takes ARG ms for a line, and has its thread on the next CPU. */
static void inject_flood_nbcon(const struct fault *fault)
{
	add_console(&nbcon_console);
	if (nbcon_console.kthread)
		set_cpus_allowed_ptr(nbcon_console.kthread, cpumask_of(raw_smp_processor_id() + 1));
	flood_console(fault, &nbcon_console, 0);
}
#endif

/* A warning does not leave an nbcon console's backlog to its thread. */
static noinline void inject_warn(const struct fault *fault)
{
	/* Newer kernels would let interrupts in between two lines. */
	local_irq_disable();
	inject_begun();
	WARN(1, "one innocent warning\n");
	local_irq_enable();
}

/* Stuck for as long as there is a backlog. */
static noinline void inject_innocent(const struct fault *fault)
{
	local_irq_disable();
	inject_begun();
	do {
		pr_alert("one innocent line\n");
		/* That returns at once if another CPU keeps the console. Do not outdo the flood. */
		mdelay(LINE_MS);
	} while (!fault_is_over(fault));
	local_irq_enable();
}

static const struct fault *wedge;
static unsigned int wedged_cpu;

static noinline void inject_wedged_write(struct console *console, const char *text,
					 unsigned int len)
{
	bool here = raw_smp_processor_id() == wedged_cpu;
	const struct fault *fault = here ? xchg(&wedge, NULL) : NULL;

	if (!fault)
		return;
	inject_begun();
	burn_until_over(fault);
}

static struct console wedged_console = {
	.name = "wedged",
	.write = inject_wedged_write,
};

/* Stuck inside one write to a console; if ARG is 1, that of the first line of a panic. */
static void inject_wedge(const struct fault *fault)
{
	wedged_cpu = raw_smp_processor_id();
	add_console(&wedged_console);
	local_irq_disable();
	WRITE_ONCE(wedge, fault);
	if (fault->arg)
		panic("injected");
	while (READ_ONCE(wedge) && !fault_is_over(fault))
		pr_emerg("one line too many\n");
	WRITE_ONCE(wedge, NULL);
	local_irq_enable();
	unregister_console(&wedged_console);
}

static const struct fault *slow_line;

static noinline void inject_slow_write(struct console *console, const char *text, unsigned int len)
{
	bool ours = strstarts(current->comm, "nmiwatch/");
	const struct fault *fault = ours ? xchg(&slow_line, NULL) : NULL;
	struct fault line;

	if (!fault)
		return;
	line = fault_within(fault, fault->arg);
	burn_until_over(&line);
}

static struct console slow_line_console = {
	.name = "slow_line",
	.write = inject_slow_write,
};

/* A console that takes ARG ms for the next line that a thread of nmiwatch's writes. */
static void inject_slow_line(const struct fault *fault)
{
	add_console(&slow_line_console);
	WRITE_ONCE(slow_line, fault);
	inject_begun();
	while (!fault_is_over(fault))
		msleep(20);
	unregister_console(&slow_line_console);
}

static void inject_listener_write(struct console *console, const char *text, unsigned int len)
{
	if (strnstr(text, " inject_write+", len))
		inject_begun();
}

static struct console listener = {
	.name = "listener",
	.write = inject_listener_write,
};

/* No bug, but it counts as one more each time that a trace of one reaches the consoles. */
static void inject_listen(const struct fault *fault)
{
	add_console(&listener);
	inject_begun();
	while (!fault_is_over(fault))
		msleep(20);
	unregister_console(&listener);
}

const struct bug console_bugs[] = {
	{ "flood", inject_flood },
	{ "deluge", inject_deluge },
#ifndef INJECT_NO_NBCON
	{ "flood_nbcon", inject_flood_nbcon },
#endif
	{ "warn", inject_warn },
	{ "wedge", inject_wedge },
	{ "slow_line", inject_slow_line },
	{ "listen", inject_listen },
	{ "innocent", inject_innocent },
	{}
};
