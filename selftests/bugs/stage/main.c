// SPDX-License-Identifier: GPL-2.0
/*
 * The module that holds the generated bugs. Writing "SEED LIMIT_MS PAUSE_MS" to its file in debugfs
 * begins one, and closing the file ends it. One process uses it, on CPU 0.
 */
#include <linux/debugfs.h>
#include <linux/module.h>
#include <linux/uaccess.h>

#include "stage.h"

static struct dentry *entry;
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

static int stage_close(struct inode *inode, struct file *file)
{
	if (READ_ONCE(player) == file) {
		play_end();
		WRITE_ONCE(player, NULL);
	}
	return 0;
}

static const struct file_operations stage_operations = {
	.owner = THIS_MODULE,
	.write = stage_write,
	.release = stage_close,
};

static int __init stage_init(void)
{
	stage_calibrate();
	entry = debugfs_create_file(KBUILD_MODNAME, 0200, NULL, NULL, &stage_operations);
	return PTR_ERR_OR_ZERO(entry);
}
module_init(stage_init);

static void __exit stage_exit(void)
{
	debugfs_remove(entry);
}
module_exit(stage_exit);

MODULE_DESCRIPTION("Generated bugs, for nmiwatch's tests");
MODULE_LICENSE("GPL");
