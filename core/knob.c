// SPDX-License-Identifier: GPL-2.0
/* Makes a knob's two functions serve as a parameter and as a sysctl. */
#include <linux/slab.h>
#include <linux/sysctl.h>

#include "kick.h"
#include "knob.h"

#define MAX_KNOBS 16

static DEFINE_MUTEX(knob_lock);
/* Under knob_lock. */
static enum { LOADING, LIVE, UNLOADING } phase;

/* With one more for the empty entry that older kernels look for. */
static struct ctl_table sysctls[MAX_KNOBS + 1];
static unsigned int nr_knobs;
static struct ctl_table_header *sysctl_header;

bool nw_knobs_loading(void)
{
	lockdep_assert_held(&knob_lock);
	return phase == LOADING;
}

int nw_knob_parse_number(const struct nw_knob *knob, const char *text, unsigned int *value)
{
	if (kstrtouint(text, 0, value) || *value > knob->max)
		return -EINVAL;
	return *value >= knob->min || (!*value && knob->may_be_zero) ? 0 : -EINVAL;
}

int nw_knob_set_number(const struct nw_knob *knob, const char *text)
{
	unsigned int value;
	int err = nw_knob_parse_number(knob, text, &value);

	lockdep_assert_held(&knob_lock);
	if (!err)
		WRITE_ONCE(*knob->value, value);
	return err;
}

static int knob_set(const struct nw_knob *knob, const char *text)
{
	int err;

	mutex_lock(&knob_lock);
	if (phase == UNLOADING)
		err = -ENODEV;
	else
		err = text ? (knob->set ?: nw_knob_set_number)(knob, text) : -EINVAL;
	if (!err && phase == LIVE)
		nw_kick_all();
	/* A typo must not leave a machine unwatched, so it does not fail the load. */
	if (err && phase == LOADING) {
		pr_warn("ignoring %s=%*pE: it takes %s; using the default\n", knob->name,
			(int)strnlen(text ?: "", 64), text ?: "", knob->values);
		err = 0;
	}
	mutex_unlock(&knob_lock);
	return err;
}

static int knob_get(const struct nw_knob *knob, char *buf)
{
	int len;

	mutex_lock(&knob_lock);
	len = knob->get ? knob->get(knob, buf) : scnprintf(buf, PAGE_SIZE, "%u\n", *knob->value);
	mutex_unlock(&knob_lock);
	return len;
}

static int param_set(const char *text, const struct kernel_param *param)
{
	return knob_set(param->arg, text);
}

static int param_get(char *buf, const struct kernel_param *param)
{
	return knob_get(param->arg, buf);
}

const struct kernel_param_ops nw_knob_ops = {
	/* Or a name without a value would fail the load before we saw it. */
	.flags = KERNEL_PARAM_OPS_FL_NOARG,
	.set = param_set,
	.get = param_get,
};

static int sysctl_read(const struct nw_knob *knob, void *buffer, size_t *len, loff_t *pos)
{
	char *page = kmalloc(PAGE_SIZE, GFP_KERNEL);
	ssize_t copied;

	if (!page)
		return -ENOMEM;
	copied = memory_read_from_buffer(buffer, *len, pos, page, knob_get(knob, page));
	kfree(page);
	if (copied < 0)
		return copied;
	*len = copied;
	return 0;
}

static int sysctl_handle(nw_sysctl_const struct ctl_table *table, int write, void *buffer,
			 size_t *len, loff_t *pos)
{
	char *text;
	int err;

	if (!write)
		return sysctl_read(table->data, buffer, len, pos);

	/* The caller has put a NUL after it. A value comes in one write. */
	if (*len >= PAGE_SIZE || strlen(buffer) != *len)
		return -EINVAL;
	text = strim(buffer);
	if (*pos)
		err = *text ? -EINVAL : 0;
	else
		err = *len ? knob_set(table->data, text) : 0;
	if (!err)
		*pos += *len;
	return err;
}

static void set_phase(int to)
{
	mutex_lock(&knob_lock);
	phase = to;
	mutex_unlock(&knob_lock);
}

void nw_add_knob(struct nw_knob *knob)
{
	if (!WARN_ON(nr_knobs == MAX_KNOBS))
		sysctls[nr_knobs++] = (struct ctl_table) {
			.procname = knob->name,
			.data = knob,
			.mode = 0644,
			.proc_handler = sysctl_handle,
		};
}

int nw_knobs_publish(void)
{
	set_phase(LIVE);
	sysctl_header = register_sysctl_sz("nmiwatch", sysctls, nr_knobs);
	if (!sysctl_header) {
		nw_knobs_shutdown();
		return -ENOMEM;
	}
	return 0;
}

/* The parameters stay in sysfs until the module is gone, but can no longer be set. */
void nw_knobs_shutdown(void)
{
	unregister_sysctl_table(sysctl_header);
	set_phase(UNLOADING);
}
