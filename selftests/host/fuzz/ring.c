// SPDX-License-Identifier: GPL-2.0
/*
 * The reader of the device: a module's listing, and then a ring whose samples that names.
 * The linker sends the reader's system calls here, and it finds none of the host's files.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "fuzz.h"
#include "lib/alloc.h"
#include "lib/message.h"
#include "module/load.h"
#include "module/session.h"
#include "profile/folded.h"
#include "symbols/ksyms.h"

#define RING_BYTES NMIWATCH_MIN_RING_BYTES

/**
 * struct input - how it begins
 * @listing_bytes: how much of @bytes read() gives; the rest are records
 * @start: where in the ring those go, after padding
 * @excess: how far the head is beyond them
 * @bytes: see above
 */
struct input {
	uint16_t listing_bytes, start;
	uint32_t excess;
	uint8_t bytes[];
};

struct reader {
	struct session *session;
	struct ksyms *ksyms;
	struct profile profile;
	uint64_t time_ns;
};

const bool fuzz_may_die = true;

static struct nmiwatch_ring *ring;
static int listing_pipe[2];

uint64_t module_instance(void)
{
	return 1;
}

void module_load_to_profile(void)
{
	abort();
}

int __wrap_access(const char *path, int mode)
{
	return 0;
}

int __wrap_open(const char *path, int flags, ...)
{
	return listing_pipe[0];
}

int __wrap_ioctl(int fd, unsigned long command, ...)
{
	return 0;
}

void *__wrap_mmap(void *at, size_t bytes, int access, int flags, int fd, off_t offset)
{
	ring = xcalloc(1, bytes);
	return ring;
}

int __wrap_madvise(void *at, size_t bytes, int advice)
{
	return 0;
}

int __wrap_munmap(void *at, size_t bytes)
{
	free(at);
	return 0;
}

FILE *__wrap_fopen(const char *path, const char *mode)
{
	return NULL;
}

struct build_id __wrap_build_id_in_notes(const char *path)
{
	return (struct build_id) {};
}

/* The copy has the true size, so that ASan sees a read beyond it. */
static void add_listing(struct reader *reader, struct session *session, size_t bytes)
{
	const struct nmiwatch_module *module = session_next_module(session);
	void *copy;

	if (!module)
		return;
	copy = memcpy(xcalloc(1, bytes), module, bytes);
	ksyms_add_module(reader->ksyms, copy);
	free(copy);
}

static void fill_ring(const struct input *input, size_t bytes)
{
	uint8_t *records = (uint8_t *)ring + sysconf(_SC_PAGESIZE);
	uint16_t start = input->start & ~7;

	*(struct nmiwatch_record *)records =
		(struct nmiwatch_record) { NMIWATCH_RECORD_PAD, start };
	for (size_t i = 0; i < bytes; i++)
		records[(start + i) % RING_BYTES] = input->bytes[input->listing_bytes + i];
	ring->head = start + bytes + input->excess;
}

static void read_copy(const struct stack_copy *copy)
{
	uint64_t word;

	for (size_t i = 0; copy && i < ARRAY_SIZE(copy->parts); i++) {
		const struct nmiwatch_stack *part = &copy->parts[i];
		uint64_t end = part->start + part->bytes;

		stack_copy_read(copy, part, part->start, &word);
		stack_copy_read(copy, part, end - sizeof(word), &word);
		require(!stack_copy_read(copy, part, end, &word), "a copy ends where it says");
	}
}

static void add_sample(void *arg, unsigned int cpu, const struct nmiwatch_sample *sample)
{
	const struct site *sites[NMIWATCH_MAX_STACK];
	struct frame frames[NMIWATCH_MAX_STACK];
	struct stack stack = { .sites = sites };
	struct reader *reader = arg;

	require(sample->time_ns >= reader->time_ns, "samples come in order of time");
	require(*context_name(sample->context), "a sample's context has a name");
	read_copy(session_stack_copy(reader->session));
	reader->time_ns = sample->time_ns;
	stack.context = sample->context;
	stack.weight_ns = sample->weight_ns;
	memcpy(stack.comm, sample->comm, sizeof(stack.comm) - 1);
	if (nmiwatch_counts_of(sample))
		memcpy(stack.deltas, nmiwatch_counts_of(sample)->deltas, sizeof(stack.deltas));
	stack_set_frames(&stack, frames, ksyms_name(reader->ksyms, &reader->profile, sample->frames,
						    sample->nr_kernel + sample->nr_user, frames));
	if (stack.nr_sites)
		profile_add_stack(&reader->profile, &stack, 1);
}

static void check_folded(struct profile *profile)
{
	size_t size, lines = 0;
	char *text;
	FILE *file = open_memstream(&text, &size);

	profile_finish(profile);
	format_folded(file, profile);
	fclose(file);
	for (size_t i = 0; i < size; i++)
		lines += text[i] == '\n';
	require(is_plain(text, size, "\n") && lines <= profile->nr_stacks,
		"no name starts a line of its own");
	free(text);
}

void fuzz(const uint8_t *data, size_t size)
{
	const struct input *input = (const void *)data;
	struct reader reader = {};
	struct cpulist cpus = { { 1 } };
	struct session *session;

	if (size < sizeof(*input) || input->listing_bytes > size - sizeof(*input))
		return;
	/* After a die() the last session's is still open. */
	if (listing_pipe[0])
		close(listing_pipe[0]);
	require(!pipe(listing_pipe) &&
		write(listing_pipe[1], input->bytes, input->listing_bytes) == input->listing_bytes,
		"a pipe takes the listing");
	close(listing_pipe[1]);

	session = session_setup(1, &cpus, &(struct events) {}, 0);
	reader.session = session;
	reader.ksyms = ksyms_open();
	add_listing(&reader, session, input->listing_bytes);
	fill_ring(input, size - sizeof(*input) - input->listing_bytes);
	session_drain(session, UINT32_MAX, add_sample, &reader);
	reader.time_ns = 0;
	session_drain(session, UINT64_MAX, add_sample, &reader);
	require(ring->tail >= ring->head, "the ring is read to its end");
	check_folded(&reader.profile);

	profile_free(&reader.profile);
	ksyms_close(reader.ksyms);
	session_shutdown(session);
	listing_pipe[0] = 0;
}
