// SPDX-License-Identifier: GPL-2.0
/*
 * Writes perf.data, for perf report and the programs that read it.
 *
 * The layout is in the kernel's tools/perf/Documentation/perf.data-file-format.txt.
 *
 * The records come in order, so only samples carry a time. A thread's name and a
 * mapping are given just before the first sample that needs them; giving one again
 * does no harm, so what has been given is remembered in tables of a fixed size.
 *
 * But perf ignores kernel code that it hears of once it has read /proc/kcore. So room
 * is left for a preface, and the data starts wherever in that room the preface does.
 */
#include <errno.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "lib/alloc.h"
#include "lib/atomic_file.h"
#include "lib/text.h"
#include "module/kmod.h"
#include "perf_data.h"

#define MEMORY_SLOTS	8191
#define PREFACE_BYTES	(128 << 10)
#define MAX_KERNEL_REGIONS 2048
#define KERNEL_PID	UINT32_MAX
#define STRING_BYTES	128

enum { FEATURE_HOSTNAME = 3, FEATURE_OSRELEASE = 4, FEATURE_ARCH = 6, FEATURE_NRCPUS = 7 };

struct section {
	uint64_t offset, size;
};

struct file_header {
	char magic[8];
	uint64_t size, attr_size;
	struct section attrs, data, event_types;
	uint64_t features[4];
};

/* Of the size that it had in Linux 4.1, so that any perf since then takes it. */
struct file_attr {
	char attr[PERF_ATTR_SIZE_VER5];
	struct section ids;
};

struct thread {
	uint32_t pid, tid;
	char comm[16];
};

struct perf_data {
	struct atomic_file out;
	uint64_t offset;
	struct thread threads[MEMORY_SLOTS];
	uint64_t serials[MEMORY_SLOTS];

	/* Only their kinds and addresses last. One without a name has been replaced. */
	struct region kernel[MAX_KERNEL_REGIONS];
	size_t nr_kernel;

	char preface[PREFACE_BYTES];
	size_t preface_bytes;
	bool in_preface;
};

#define STREAM_OFFSET (sizeof(struct file_header) + sizeof(struct file_attr) + PREFACE_BYTES)

static void seek(struct perf_data *data, uint64_t offset)
{
	if (!data->out.error && fseeko(data->out.file, (off_t)offset, SEEK_SET))
		data->out.error = errno;
	data->offset = offset;
}

static void put(struct perf_data *data, const void *bytes, size_t size)
{
	if (data->in_preface) {
		memcpy(data->preface + data->preface_bytes, bytes, size);
		data->preface_bytes += size;
		return;
	}
	if (!data->out.error && fwrite(bytes, 1, size, data->out.file) != size)
		data->out.error = errno;
	data->offset += size;
}

/* @record begins with a header that lacks only its size. @text, if any, goes after it. */
static void put_record(struct perf_data *data, void *record, size_t size, const char *text)
{
	static const char zeros[8];
	size_t len = text ? strnlen(text, 4095) : 0, padding = text ? 8 - len % 8 : 0;

	((struct perf_event_header *)record)->size = size + len + padding;
	data->in_preface &= data->preface_bytes + size + len + padding <= PREFACE_BYTES;
	put(data, record, size);
	put(data, text ?: "", len);
	put(data, zeros, padding);
}

struct perf_data *perf_data_open(const char *path)
{
	struct perf_data *data = xcalloc(1, sizeof(*data));

	/* It shows where the kernel is. */
	if (!atomic_file_open(&data->out, path, 0600)) {
		free(data);
		return NULL;
	}
	seek(data, STREAM_OFFSET);
	return data;
}

static void put_mapping(struct perf_data *data, uint32_t pid, const struct region *region,
			const char *path)
{
	struct {
		struct perf_event_header header;
		uint32_t pid, tid;
		uint64_t start, bytes, offset;
		uint8_t id_size, reserved[3], id[MAX_BUILD_ID_BYTES];
		uint32_t prot, flags;
	} record = {
		.header.type = PERF_RECORD_MMAP2,
		.header.misc = pid == KERNEL_PID ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER,
		.pid = pid,
		.tid = pid == KERNEL_PID ? 0 : pid,
		.start = region->start,
		.bytes = region->end - region->start,
		.offset = region->kind == REGION_VMLINUX ? region->start : region->offset,
		.id_size = region->build_id->size,
		.prot = PROT_READ | PROT_EXEC,
		.flags = MAP_PRIVATE,
	};

	memcpy(record.id, region->build_id->bytes, sizeof(record.id));
	if (record.id_size)
		record.header.misc |= PERF_RECORD_MISC_MMAP_BUILD_ID;
	put_record(data, &record, sizeof(record), path);
}

static void put_generated(struct perf_data *data, const struct region *region, uint16_t flags)
{
	struct {
		struct perf_event_header header;
		uint64_t start;
		uint32_t bytes;
		uint16_t type, flags;
	} record = {
		.header.type = PERF_RECORD_KSYMBOL,
		.start = region->start,
		.bytes = region->end - region->start,
		.type = PERF_RECORD_KSYMBOL_TYPE_BPF,
		.flags = flags,
	};

	put_record(data, &record, sizeof(record), region->name);
}

/* Returns whether @region is the first at its addresses, and so can go in the preface. */
static bool claim_addresses(struct perf_data *data, const struct region *region)
{
	bool first = true;

	for (struct region *old = data->kernel; old < data->kernel + data->nr_kernel; old++) {
		if (old->start >= region->end || old->end <= region->start)
			continue;
		first = false;
		if (old->kind == REGION_GENERATED && old->name)
			put_generated(data, old, PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER);
		old->name = NULL;
	}
	if (data->nr_kernel == MAX_KERNEL_REGIONS)
		return false;
	data->kernel[data->nr_kernel] = *region;
	data->kernel[data->nr_kernel++].name = "";
	return first;
}

static void add_region(struct perf_data *data, uint32_t pid, const struct region *region)
{
	uint64_t *slot = &data->serials[region->serial % MEMORY_SLOTS];
	char *path;

	if (*slot == region->serial)
		return;
	*slot = region->serial;
	data->in_preface = region->kind != REGION_USER && claim_addresses(data, region);
	switch (region->kind) {
	case REGION_USER:
		put_mapping(data, pid, region,
			    strcmp(region->name, "[anon]") ? region->name : "//anon");
		break;
	case REGION_VMLINUX:
		put_mapping(data, KERNEL_PID, region, "[kernel.kallsyms]_stext");
		break;
	case REGION_MODULE:
		path = module_file(region->name) ?: xasprintf("[%s]", region->name);
		put_mapping(data, KERNEL_PID, region, path);
		free(path);
		break;
	case REGION_GENERATED:
		put_generated(data, region, 0);
		break;
	}
	data->in_preface = false;
}

void perf_data_add_kernel_region(void *data, const struct region *region)
{
	add_region(data, KERNEL_PID, region);
}

static void add_thread(struct perf_data *data, const struct nmiwatch_sample *sample)
{
	struct thread *slot = &data->threads[sample->tid % MEMORY_SLOTS];
	struct thread thread = { sample->pid, sample->tid, "" };
	struct {
		struct perf_event_header header;
		uint32_t pid, tid;
	} record = { { .type = PERF_RECORD_COMM }, sample->pid, sample->tid };
	char *comm;

	/* Every CPU's idle task is thread 0, which perf knows. */
	memcpy(thread.comm, sample->comm, strnlen(sample->comm, sizeof(thread.comm) - 1));
	if (!sample->tid || !memcmp(slot, &thread, sizeof(thread)))
		return;
	*slot = thread;
	/* perf prints a name as it is. */
	comm = escape(*thread.comm ? thread.comm : "[unnamed]", "");
	put_record(data, &record, sizeof(record), comm);
	free(comm);
}

void perf_data_add_sample(struct perf_data *data, unsigned int cpu,
			  const struct nmiwatch_sample *sample, const struct frame *frames,
			  size_t depth)
{
	struct {
		struct perf_event_header header;
		uint64_t ip;
		uint32_t pid, tid;
		uint64_t time_ns;
		uint32_t cpu, reserved;
		uint64_t period, count, chain[MAX_DEPTH + 2];
	} record;
	uint64_t side = 0;

	/* Most of the chain is not used, and too long to clear. */
	memset(&record, 0, (char *)&record.chain[2] - (char *)&record);
	record.header.type = PERF_RECORD_SAMPLE;
	record.header.misc = sample->nr_kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER;
	record.pid = sample->pid;
	record.tid = sample->tid;
	record.time_ns = sample->time_ns;
	record.cpu = cpu;
	record.period = sample->weight_ns;
	add_thread(data, sample);
	for (const struct frame *frame = frames; frame < frames + depth; frame++) {
		uint64_t its_side = (int64_t)frame->address < 0 ? PERF_CONTEXT_KERNEL :
								  PERF_CONTEXT_USER;

		if (!frame->address)
			continue;
		if (frame->region && frame->region->kind != REGION_VMLINUX)
			add_region(data, sample->pid, frame->region);
		if (its_side != side)
			record.chain[record.count++] = its_side;
		side = its_side;
		record.chain[record.count++] = frame->address;
	}
	record.ip = record.chain[1];
	put_record(data, &record, (char *)&record.chain[record.count] - (char *)&record, NULL);
}

bool perf_data_failed(const struct perf_data *data)
{
	return data->out.error;
}

static void put_lost(struct perf_data *data, uint64_t lost)
{
	struct {
		struct perf_event_header header;
		uint64_t lost;
	} record = { { .type = PERF_RECORD_LOST_SAMPLES }, lost };

	if (lost)
		put_record(data, &record, sizeof(record), NULL);
}

/* Returns their bits. */
static uint64_t put_features(struct perf_data *data)
{
	struct string {
		uint32_t size;
		char text[STRING_BYTES];
	} strings[3] = { { STRING_BYTES, "" }, { STRING_BYTES, "" }, { STRING_BYTES, "" } };
	uint32_t cpus[] = { sysconf(_SC_NPROCESSORS_CONF), sysconf(_SC_NPROCESSORS_ONLN) };
	struct section index[ARRAY_SIZE(strings) + 1];
	struct utsname machine = {};

	uname(&machine);
	memcpy(strings[0].text, machine.nodename, sizeof(machine.nodename));
	memcpy(strings[1].text, machine.release, sizeof(machine.release));
	memcpy(strings[2].text, machine.machine, sizeof(machine.machine));
	for (size_t i = 0; i < ARRAY_SIZE(index); i++) {
		index[i].offset = data->offset + sizeof(index) + i * sizeof(*strings);
		index[i].size = i < ARRAY_SIZE(strings) ? sizeof(*strings) : sizeof(cpus);
	}
	put(data, index, sizeof(index));
	put(data, strings, sizeof(strings));
	put(data, cpus, sizeof(cpus));
	return 1 << FEATURE_HOSTNAME | 1 << FEATURE_OSRELEASE | 1 << FEATURE_ARCH |
	       1 << FEATURE_NRCPUS;
}

/* A sample's period is the nanoseconds that it stands for, as with perf's own cpu-clock. */
static struct file_attr describe_event(const struct profile *profile)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = PERF_ATTR_SIZE_VER5,
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.sample_freq = profile->hz,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
			       PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN,
		.freq = 1, .exclude_guest = 1,
		.mmap = 1, .mmap2 = 1, .comm = 1, .ksymbol = 1, .build_id = 1,
		.use_clockid = 1, .clockid = CLOCK_MONOTONIC,
	};
	struct file_attr event = {};

	if (profile_is_of_event(profile)) {
		uint64_t fields = attr.sample_type;

		attr = profile->sampling.attr;
		attr.size = PERF_ATTR_SIZE_VER5;
		attr.sample_type = fields;
	}
	memcpy(event.attr, &attr, sizeof(event.attr));
	return event;
}

bool perf_data_commit(struct perf_data *data, const struct profile *profile)
{
	struct file_attr event = describe_event(profile);
	struct file_header header = {
		.magic = "PERFILE2",
		.size = sizeof(header),
		.attr_size = sizeof(event),
		.attrs = { sizeof(header), sizeof(event) },
		.data.offset = STREAM_OFFSET - data->preface_bytes,
	};
	bool done;

	put_lost(data, profile->lost);
	header.data.size = data->offset - header.data.offset;
	header.features[0] = put_features(data);
	seek(data, header.data.offset);
	put(data, data->preface, data->preface_bytes);
	seek(data, 0);
	put(data, &header, sizeof(header));
	put(data, &event, sizeof(event));
	done = atomic_file_commit(&data->out);
	free(data);
	return done;
}
