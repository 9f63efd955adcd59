// SPDX-License-Identifier: GPL-2.0
/*
 * The module that holds the generated bugs. Writing "SEED LIMIT_MS PAUSE_MS" to its file in debugfs
 * begins one, and closing the file ends it. Meanwhile a read lists the tasks of a sleeping bug.
 * One process uses it, on CPU 0. Another reads the file "acme_call", to play a system call.
 */
#include <linux/debugfs.h>
#include <linux/module.h>
#include <linux/uaccess.h>

#include "stage.h"
#include "tasks.h"

static struct dentry *entry, *call_entry;
static struct file *player;

static const struct stage_bug *find_in(const struct stage_bug *const *bugs, unsigned int seed)
{
	while (*bugs && (*bugs)->seed != seed)
		bugs++;
	return *bugs;
}

static ssize_t stage_write(struct file *file, const char __user *from, size_t size, loff_t *at)
{
	unsigned int seed, limit_ms, pause_ms;
	const struct stage_bug *bug;
	char text[48] = "";

	if (size >= sizeof(text) || copy_from_user(text, from, size) ||
	    sscanf(text, "%u %u %u", &seed, &limit_ms, &pause_ms) != 3)
		return -EINVAL;
	bug = find_in(stage_bugs_o1, seed) ?: find_in(stage_bugs_o2, seed) ?:
	      find_in(stage_bugs_os, seed);
	if (!bug)
		return -ENOENT;
	if (cmpxchg(&player, NULL, file))
		return -EBUSY;
	return play_begin(bug, limit_ms, pause_ms) ?: size;
}

static int stage_show(struct seq_file *to, void *unused)
{
	if (READ_ONCE(player) == to->file)
		tasks_show(to);
	return 0;
}

static int stage_open(struct inode *inode, struct file *file)
{
	return single_open(file, stage_show, NULL);
}

static int stage_close(struct inode *inode, struct file *file)
{
	if (READ_ONCE(player) == file) {
		play_end();
		WRITE_ONCE(player, NULL);
	}
	return single_release(inode, file);
}

static const struct file_operations stage_operations = {
	.owner = THIS_MODULE,
	.open = stage_open,
	.read = seq_read,
	.llseek = seq_lseek,
	.write = stage_write,
	.release = stage_close,
};

static ssize_t call_read(struct file *file, char __user *to, size_t size, loff_t *at)
{
	return context_serve();
}

static const struct file_operations call_operations = {
	.owner = THIS_MODULE,
	.read = call_read,
};

static int __init stage_init(void)
{
	stage_calibrate();
	tasks_init();
	entry = debugfs_create_file(KBUILD_MODNAME, 0600, NULL, NULL, &stage_operations);
	if (IS_ERR(entry))
		return PTR_ERR(entry);
	call_entry = debugfs_create_file("acme_call", 0400, NULL, NULL, &call_operations);
	return 0;
}
module_init(stage_init);

static void __exit stage_exit(void)
{
	debugfs_remove(call_entry);
	debugfs_remove(entry);
}
module_exit(stage_exit);

MODULE_DESCRIPTION("Generated bugs, for nmiwatch's tests");
MODULE_LICENSE("GPL");
