// SPDX-License-Identifier: GPL-2.0
/* /dev/nmiwatch: checks what user space asks for, and hands it to a session. */
#include <linux/capability.h>
#include <linux/miscdevice.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/security.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "parts.h"
#include "probes.h"
#include "session.h"
#include "tracer.h"

/* Far more CPUs than any kernel has. */
#define MAX_CPUS_BYTES 8192

/**
 * struct handle - an open device
 * @lock: serialises setup, start and stop.
 * @session: set once, by the setup. mmap() reads it without @lock, under which perf takes
 *	a lock that it also holds over page faults.
 */
struct handle {
	struct mutex lock;	/* see above */
	struct nw_session *session;
};

static int device_open(struct inode *inode, struct file *file)
{
	struct handle *handle;
	int err;

	if (!perfmon_capable())
		return -EPERM;
	err = security_locked_down(LOCKDOWN_PERF);
	if (err)
		return err;

	handle = kzalloc(sizeof(*handle), GFP_KERNEL_ACCOUNT);
	if (!handle)
		return -ENOMEM;
	mutex_init(&handle->lock);
	file->private_data = handle;
	return nonseekable_open(inode, file);
}

/* A mapping holds the file, so no ring is mapped any more. */
static int device_release(struct inode *inode, struct file *file)
{
	struct handle *handle = file->private_data;

	if (handle->session)
		nw_session_shutdown(handle->session);
	kfree(handle);
	return 0;
}

/* The first two go with no other. */
static bool are_valid_flags(const struct nmiwatch_setup *setup)
{
	if (setup->flags == NMIWATCH_SETUP_SERIES)
		return setup->nr_counters;
	if (setup->flags == NMIWATCH_SETUP_LATENCY)
		return !setup->nr_counters;
	return !(setup->flags & ~(NMIWATCH_SETUP_STACKS | NMIWATCH_SETUP_ENDS));
}

static int check_setup(const struct nmiwatch_setup *setup)
{
	if (setup->version != NMIWATCH_ABI_VERSION)
		return -EPROTO;
	if (!are_valid_flags(setup) || memchr_inv(setup->reserved, 0, sizeof(setup->reserved)))
		return -EINVAL;
	if (setup->nr_counters > NMIWATCH_MAX_COUNTERS)
		return -ENOSPC;
	if (!setup->hz || setup->hz > NMIWATCH_MAX_HZ)
		return -ERANGE;
	if (!is_power_of_2(setup->ring_bytes) || setup->ring_bytes < NMIWATCH_MIN_RING_BYTES ||
	    setup->ring_bytes > NMIWATCH_MAX_RING_BYTES || setup->cpus_bytes > MAX_CPUS_BYTES)
		return -EINVAL;
	return 0;
}

/* @cpus starts out empty. */
static int read_cpus(const struct nmiwatch_setup *setup, struct cpumask *cpus)
{
	int err;

	if (!setup->cpus) {
		cpumask_copy(cpus, cpu_present_mask);
		return 0;
	}
	err = copy_struct_from_user(cpumask_bits(cpus), cpumask_size(),
				    u64_to_user_ptr(setup->cpus), setup->cpus_bytes);
	if (err == -EFAULT)
		return err;
	if (err || cpumask_empty(cpus) || !cpumask_subset(cpus, cpu_possible_mask) ||
	    find_last_bit(cpumask_bits(cpus), cpumask_size() * BITS_PER_BYTE) >= nr_cpu_ids)
		return -ENODEV;
	return 0;
}

/* Of the opener too: it can have a privileged program make the call, and keep the file. */
static bool may_read_any_process(const struct file *file)
{
	return capable(CAP_SYS_PTRACE) && file_ns_capable(file, &init_user_ns, CAP_SYS_PTRACE);
}

static int set_up(struct file *file, const void __user *arg)
{
	struct handle *handle = file->private_data;
	struct nmiwatch_counter counters[NMIWATCH_MAX_COUNTERS];
	struct nmiwatch_setup setup;
	struct nw_session *session;
	cpumask_var_t cpus;
	int err;

	if (copy_from_user(&setup, arg, sizeof(setup)))
		return -EFAULT;
	err = check_setup(&setup);
	if (err)
		return err;
	if (setup.flags & NMIWATCH_SETUP_STACKS && !may_read_any_process(file))
		return -EPERM;
	if (copy_from_user(counters, u64_to_user_ptr(setup.counters),
			   array_size(setup.nr_counters, sizeof(*counters))))
		return -EFAULT;
	if (!zalloc_cpumask_var(&cpus, GFP_KERNEL))
		return -ENOMEM;
	err = read_cpus(&setup, cpus);
	if (err)
		goto out;

	mutex_lock(&handle->lock);
	session = handle->session ? ERR_PTR(-EALREADY) : nw_session_setup(&setup, cpus, counters);
	err = PTR_ERR_OR_ZERO(session);
	if (!err)
		smp_store_release(&handle->session, session);	/* pairs with session_of() */
	mutex_unlock(&handle->lock);
out:
	free_cpumask_var(cpus);
	return err;
}

static int control(struct handle *handle, void (*action)(struct nw_session *session))
{
	int err = -ENXIO;

	mutex_lock(&handle->lock);
	if (handle->session) {
		action(handle->session);
		err = 0;
	}
	mutex_unlock(&handle->lock);
	return err;
}

static struct nw_session *session_of(struct file *file)
{
	struct handle *handle = file->private_data;

	/* Pairs with the release in set_up(). */
	return smp_load_acquire(&handle->session);
}

static int limit_copy(const struct nw_session *session, const void __user *arg)
{
	struct nmiwatch_copy_limit limit;

	if (!session || !session->copies)
		return -ENXIO;
	if (copy_from_user(&limit, arg, sizeof(limit)))
		return -EFAULT;
	return nw_limit_copy(session->copies, &limit);
}

static long device_ioctl(struct file *file, unsigned int command, unsigned long arg)
{
	switch (command) {
	case NMIWATCH_IOC_SETUP:
		return set_up(file, (const void __user *)arg);
	case NMIWATCH_IOC_START:
		return control(file->private_data, nw_session_start);
	case NMIWATCH_IOC_STOP:
		return control(file->private_data, nw_session_stop);
	case NMIWATCH_IOC_LIMIT_COPY:
		return limit_copy(session_of(file), (const void __user *)arg);
	default:
		return -ENOTTY;
	}
}

static ssize_t device_read(struct file *file, char __user *to, size_t size, loff_t *pos)
{
	struct nw_session *session = session_of(file);

	if (!session)
		return -ENXIO;
	if (size < NMIWATCH_MAX_MODULE_BYTES)
		return -EINVAL;
	return nw_module_queue_read(&session->modules, file, to);
}

static int map_ring(const struct nw_session *session, struct vm_area_struct *vma)
{
	unsigned long pages = 1 + (session->ring_bytes >> PAGE_SHIFT);
	unsigned long cpu = vma->vm_pgoff / pages;

	if (vma->vm_pgoff % pages || vma_pages(vma) != pages || !(vma->vm_flags & VM_SHARED))
		return -EINVAL;
	if (cpu >= nr_cpu_ids || !session->cpus[cpu].ring.page)
		return -ENODEV;
	return nw_ring_map(&session->cpus[cpu].ring, vma);
}

static int device_mmap(struct file *file, struct vm_area_struct *vma)
{
	const struct nw_session *session = session_of(file);

	return session ? map_ring(session, vma) : -ENXIO;
}

static const struct file_operations device_ops = {
	.owner = THIS_MODULE,
	.open = device_open,
	.release = device_release,
	.read = device_read,
	.unlocked_ioctl = device_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
	.mmap = device_mmap,
};

static struct miscdevice device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "nmiwatch",
	.fops = &device_ops,
	.mode = 0600,
};

int nw_sampler_setup(void)
{
	int err;

	nw_probes_setup(nw_sessions_probed);
	nw_add_client(&nw_sampler_client);
	err = misc_register(&device);
	if (err)
		return err;
	nw_modules_setup();
	nw_tracer_setup();
	return 0;
}

void nw_sampler_shutdown(void)
{
	nw_tracer_shutdown();
	nw_modules_shutdown();
	misc_deregister(&device);
	nw_probes_shutdown();
}
