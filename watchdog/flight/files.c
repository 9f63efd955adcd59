// SPDX-License-Identifier: GPL-2.0
/* The flight recorder's state for anybody, and its banks for root. */
#include <linux/proc_fs.h>
#include <linux/seq_file.h>
#include <linux/uaccess.h>

#include "bank.h"
#include "compat/kptr.h"
#include "files.h"
#include "region.h"

static int show_recorder(struct seq_file *seq, void *unused)
{
	const struct nw_region *region = nw_region();

	if (nw_bank())
		seq_printf(seq, "recorder state=on bytes=%zu sequence=%llu\n", region->bytes,
			   nw_own_header.sequence);
	else if (region->refusal)
		seq_printf(seq, "recorder state=refused\nreason %s\n", region->refusal);
	else
		seq_puts(seq, "recorder state=off\n");
	return 0;
}

/*
 * What is no record reads as zeros, since it can be anything that an earlier kernel had there. So
 * does all but the header of this boot's, for a reader who may not know where the kernel is.
 */
static ssize_t read_records(struct file *file, char __user *to, size_t count, loff_t *pos)
{
	size_t bank_bytes = nw_own_header.bank_bytes, shown = bank_bytes, offset;
	const struct nw_flight_bank *bank;

	if (*pos < 0 || *pos >= NW_FLIGHT_BANKS * bank_bytes)
		return 0;
	bank = nw_bank_at(*pos / bank_bytes);
	offset = *pos % bank_bytes;
	if (!bank)
		shown = 0;
	else if (bank == nw_bank() && !nw_may_see_addresses())
		shown = sizeof(bank->header);
	count = min(count, (offset < shown ? shown : bank_bytes) - offset);
	/* The kernel's checks of a copy know no object for this memory. */
	for (size_t done = 0, len; done < count; done += len) {
		char piece[256] = {};

		len = min(count - done, sizeof(piece));
		if (offset < shown)
			/* The reader knows a torn record by its seal. */
			data_race(memcpy(piece, (void *)bank + offset + done, len));
		if (copy_to_user(to + done, piece, len))
			return -EFAULT;
	}
	*pos += count;
	return count;
}

/* A bank's sequence: that record is on disk, and its bank may be used again. */
static ssize_t write_records(struct file *file, const char __user *from, size_t count, loff_t *pos)
{
	u64 sequence;
	int err = kstrtou64_from_user(from, count, 10, &sequence);

	if (err)
		return err;
	return nw_mark_saved(sequence) ? count : -ENOENT;
}

static int open_records(struct inode *inode, struct file *file)
{
	return capable(CAP_SYS_ADMIN) ? 0 : -EPERM;
}

static const struct proc_ops records_ops = {
	.proc_open = open_records,
	.proc_read = read_records,
	.proc_write = write_records,
	.proc_lseek = default_llseek,
};

int nw_flight_publish(void)
{
	if (nw_bank() && !proc_create("nmiwatch/records", 0600, NULL, &records_ops))
		return -ENOMEM;
	return proc_create_single("nmiwatch/recorder", 0444, NULL, show_recorder) ? 0 : -ENOMEM;
}
