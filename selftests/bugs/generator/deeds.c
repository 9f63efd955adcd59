// SPDX-License-Identifier: GPL-2.0
/*
 * The code of culprits and bystanders. Each has a fake device, whose registers are plain memory.
 * It stays busy until the bug is released. naps.c has the deeds that only sleeping bugs have.
 */
#include "deeds.h"
#include "naps.h"
#include "text.h"
#include "waits.h"

enum { BY_UDELAY, BY_MEMCHR, BY_CHECKSUM, BY_KTIME, NR_HELPERS };
enum { BY_COUNTER, BY_DELAYS, BY_CLOCK, NR_BOUNDS };

void put_deed_fields(const struct part *part)
{
	if (part->deed == WAITS)
		return;
	put("\tvoid __iomem *regs$N;\n\tu8 *buf$N;\n\tunsigned int tries$N;\n\tbool ready$N;\n");
	if (part->deed == WALKS_LIST)
		put("\tstruct list_head list$N;\n\tstruct stage_item *items$N;\n");
	if (part->deed == SLEEPS)
		put("\tstruct completion reply$N;\n");
	put_nap_fields(part);
}

static int callee_us(const struct part *part)
{
	return part->deed == CALLS_SLOW ? 100000 : 5 + part->style % 50;
}

void put_deed_init(const struct part *part)
{
	if (part->deed == WAITS)
		return;
	put("\tdev->regs$N = stage_registers();\n\tdev->buf$N = stage_alloc(STAGE_BUFFER);\n");
	if (part->deed == CALLS_BRIEF || part->deed == CALLS_SLOW)
		put("\tdev->tries$N = stage_reads_in(%d);\n", callee_us(part));
	if (part->deed == WALKS_LIST)
		put("\tdev->items$N = stage_corrupt_list(&dev->list$N);\n");
	if (part->deed == SLEEPS)
		put("\tinit_completion(&dev->reply$N);\n");
	put_nap_init(part);
}

void put_deed_release(const struct part *part)
{
	if (part->deed == WAITS)
		return;
	put("\twritel(0, dev->regs$N + STAGE_STATUS);\n\tWRITE_ONCE(dev->ready$N, true);\n");
	put("\tWRITE_ONCE(dev->buf$N[STAGE_BUFFER - 1], 1);\n");
	if (part->deed == WALKS_LIST)
		put("\tstage_mend_list(&dev->list$N, dev->items$N);\n");
	if (part->deed == SLEEPS)
		put("\tcomplete_all(&dev->reply$N);\n");
	put_nap_release(part);
}

/* It gives up after a while, and returns. */
static void put_bounded_loop(const struct part *part)
{
	int us = callee_us(part), delay = us > 1000 ? 100 : 2;

	switch (part->style % NR_BOUNDS) {
	case BY_COUNTER:
		put("\tfor (unsigned int left = dev->tries$N; left; left--) {\n");
		break;
	case BY_DELAYS:
		put("\tfor (int i = 0; i < %d; i++) {\n\t\tudelay(%d);\n", us / delay, delay);
		break;
	default:
		put("\tktime_t end = ktime_add_us(ktime_get(), %d);\n\n", us);
		put("\tfor (bool last = false; !last; last = ktime_after(ktime_get(), end)) {\n");
	}
	put("\t\tif (!(" BUSY "))\n\t\t\treturn 0;\n\t}\n\treturn -ETIMEDOUT;\n");
}

void put_deed_callee(const struct part *part)
{
	bool accessor = part->deed == POLLS_REGISTER && part->style % 3 == 2;
	bool bounded = part->deed == CALLS_BRIEF || part->deed == CALLS_SLOW;

	put_nap_callee(part);
	if (!accessor && !bounded && part->deed != RETRIES)
		return;
	put("static %s int $C(struct $P_dev *dev)\n{\n",
	    part->callee.inlined ? "__always_inline" : "noinline");
	if (accessor)
		put("\treturn readl(dev->regs$N + STAGE_STATUS);\n");
	else if (bounded)
		put_bounded_loop(part);
	else
		put("\twritel(dev->mode, dev->regs$N + STAGE_COMMAND);\n"
		    "\tif (" BUSY ")\n\t\treturn -EAGAIN;\n\treturn 0;\n");
	put("}\n\n");
}

static const char *relax(const struct part *part, const char *otherwise)
{
	return part->breather ? "$B" : otherwise;
}

static void put_register_poll(const struct part *part)
{
	static const char * const reads[] = {
		"readl(dev->regs$N + STAGE_STATUS)", "ioread32(dev->regs$N + STAGE_STATUS)",
		"$C(dev)",
	};

	put("\twhile (%s & STAGE_BUSY)\n\t\t%s;\n", reads[part->style % 3],
	    relax(part, part->style % 2 ? "cpu_relax()" : ""));
}

static void put_helper_loop(const struct part *part)
{
	switch (part->style % NR_HELPERS) {
	case BY_UDELAY:
		put("\twhile (" BUSY ")\n\t\tudelay(%u);\n", 10 + part->style);
		break;
	case BY_MEMCHR:
		put("\twhile (!memchr_inv(dev->buf$N, 0, STAGE_BUFFER))\n"
		    "\t\twritel(arg, dev->regs$N + STAGE_COMMAND);\n");
		break;
	case BY_CHECKSUM:
		put("\tdo {\n\t\twritel(arg, dev->regs$N + STAGE_COMMAND);\n"
		    "\t} while (!csum_partial(dev->buf$N, STAGE_BUFFER, 0));\n");
		break;
	default:
		put("\tdo {\n\t\tdev->stamp = ktime_get();\n\t} while (" BUSY ");\n");
	}
}

static void put_bursts(const struct part *part)
{
	static const int lengths_us[] = { 50, 2000, 30000 };

	put("\twhile (!READ_ONCE(dev->ready$N)) {\n");
	put_take(part);
	put("\tfor (i = 0; i < %d; i++)\n\t\tudelay(50);\n", lengths_us[part->style % 3] / 50);
	put_drop(part);
	put("\tcond_resched();\n\t}\n");
}

void put_deed(const struct part *part)
{
	const char *breathe = part->breather ? "\t\t$B;\n" : "";

	switch (part->deed) {
	case POLLS_REGISTER:
		put_register_poll(part);
		break;
	case POLLS_FLAG:
		put("\twhile (!READ_ONCE(dev->ready$N))\n\t\t%s;\n", relax(part, "cpu_relax()"));
		break;
	case RETRIES:
		put("retry:\n\tif ($C(dev) == -EAGAIN) {\n\t\tdev->errors++;\n");
		put("%s\t\tgoto retry;\n\t}\n", breathe);
		break;
	case WALKS_LIST:
		put("\tlist_for_each_entry(item, &dev->list$N, node) {\n"
		    "\t\tif (item->id == dev->mode)\n\t\t\tbreak;\n\t\titem->age++;\n\t}\n");
		break;
	case CALLS_HELPER:
		put_helper_loop(part);
		break;
	case CALLS_BRIEF:
	case CALLS_SLOW:
		put("\twhile ($C(dev)) {\n\t\twritel(arg, dev->regs$N + STAGE_COMMAND);\n%s%s\t}\n",
		    part->style % 2 ? "\t\tdev->errors++;\n" : "", breathe);
		break;
	case LOOPS_UNDER_LOOP:
		put("\twritel(arg, dev->regs$N + STAGE_COMMAND);\n");
		put("\tif (arg < %u)\n\t\treturn 0;\n", part->style % 3);
		put("\twhile (" BUSY ")\n\t\t%s;\n",
		    relax(part, part->style % 2 ? "cpu_relax()" : "udelay(10)"));
		break;
	case SLEEPS:
		if (part->style % 3)
			put("\twait_for_completion(&dev->reply$N);\n");
		else
			put("\twhile (" BUSY ")\n\t\tusleep_range(150000, 200000);\n");
		put("\tstage_woken();\n");
		break;
	case LEAKS:
		put("\tif (" BUSY ")\n\t\tgoto out;\n\tdev->bytes += arg;\n");
		break;
	case WORKS:
		put("\tfor (i = 0; i < 1000000 && !READ_ONCE(dev->ready$N); i++)\n\t\t%s;\n",
		    part->style % 2 ? "udelay(100)" :
		    "dev->errors += !!memchr_inv(dev->buf$N, 0, STAGE_BUFFER)");
		break;
	case BURSTS:
		put_bursts(part);
		break;
	default:
		put_nap(part);
	}
}

const char *deed_name(const struct part *part)
{
	static const char * const helpers[] = { "udelay", "memchr_inv", "checksum", "ktime_get" };
	static const char * const brief[] = { "us-counter", "us-delays", "us-clock" };
	static const char * const slow[] = { "100ms-counter", "100ms-delays", "100ms-clock" };
	static const char * const names[] = {
		[POLLS_REGISTER] = "register", [POLLS_FLAG] = "flag", [RETRIES] = "retry",
		[WALKS_LIST] = "list", [LOOPS_UNDER_LOOP] = "endless-callee", [WAITS] = "wait",
		[SLEEPS] = "sleep", [LEAKS] = "leak", [WORKS] = "helper", [BURSTS] = "bursts",
	};

	if (part->deed > BURSTS)
		return nap_name(part);
	if (part->deed == CALLS_HELPER)
		return helpers[part->style % NR_HELPERS];
	if (part->deed == CALLS_BRIEF || part->deed == CALLS_SLOW)
		return (part->deed == CALLS_SLOW ? slow : brief)[part->style % NR_BOUNDS];
	return names[part->deed];
}
