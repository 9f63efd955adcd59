// SPDX-License-Identifier: GPL-2.0
/* From frames to functions. */
#include <linux/cc_platform.h>
#include <linux/kernel.h>
#include <linux/spinlock.h>
#include <linux/string.h>

#include "symbol.h"
#include "symbol_cache.h"

/* On the host, the test has its own. */
#ifdef __KERNEL__
void nw_name_frame(char *buf, size_t size, u64 frame)
{
	snprintf(buf, size, nmiwatch_frame_kind(frame) == NMIWATCH_FRAME_PC ? "%pS" : "%pB",
		 (void *)nmiwatch_frame_address(frame));
}
#endif

void nw_lookup(struct nw_symbol *symbol, u64 address)
{
	char *plus, *module;
	u64 offset, size;

	if (nw_recall_symbol(symbol, address))
		return;
	nw_name_frame(symbol->text, sizeof(symbol->text), nw_frame(NMIWATCH_FRAME_PC, address));
	plus = strchrnul(symbol->text, '+');
	module = strchrnul(plus, ' ');
	if (sscanf(plus, "+%llx/%llx", &offset, &size) != 2) {
		offset = 0;
		size = 0;
	}
	/* A module's last variable is said to end where its code does, which is before it. */
	if ((s64)size < 0)
		size = offset + 1;
	symbol->address = address;
	symbol->start = address - offset;
	symbol->size = size;
	symbol->module_at = plus - symbol->text;
	*plus = '\0';
	symbol->role = nw_role_of(symbol->text);
	memmove(plus, module, strlen(module) + 1);
	nw_remember_symbol(symbol);
}

u64 nw_if_in_module(u64 address)
{
	struct nw_symbol symbol;

	nw_lookup(&symbol, address);
	return nw_is_in_module(&symbol) ? address : 0;
}

bool nw_in_same_module(u64 a, u64 b)
{
	struct nw_symbol one, other;

	nw_lookup(&one, a);
	nw_lookup(&other, b);
	return nw_is_in_module(&one) &&
	       !strcmp(one.text + one.module_at, other.text + other.module_at);
}

u64 nw_function_start(u64 address)
{
	struct nw_symbol function;

	nw_lookup(&function, address);
	return function.start;
}

bool nw_in_same_function(u64 a, u64 b)
{
	return nw_function_start(a) == nw_function_start(b);
}

int nw_compare_functions(u64 a, u64 b)
{
	struct nw_symbol one, other;

	nw_lookup(&one, a);
	nw_lookup(&other, b);
	return strcmp(one.text, other.text);
}

static noinline_for_stack bool is_named(u64 frame, bool (*test)(const char *name))
{
	struct nw_symbol symbol;

	nw_lookup(&symbol, nw_frame_function(frame));
	return test(symbol.text);
}

/* Whether @frame is the outermost of an exception that stands in for one instruction. */
static bool is_emulation(u64 frame)
{
	return cc_platform_has(CC_ATTR_GUEST_MEM_ENCRYPT) && is_named(frame, nw_is_emulation_entry);
}

unsigned int nw_interrupted_frame(const u64 *frames, unsigned int nr_frames)
{
	for (unsigned int i = 1; i < nr_frames; i++) {
		if (nmiwatch_frame_kind(frames[i]) == NMIWATCH_FRAME_PC &&
		    !is_emulation(frames[i - 1]))
			return i;
	}
	return nr_frames;
}

/* With only one frame, it is on its way in or out, in code that all exceptions share. */
unsigned int nw_frames_in_probe(const u64 *frames, unsigned int nr_frames)
{
	unsigned int count = nw_interrupted_frame(frames, nr_frames);

	return count < nr_frames && is_named(frames[count], nw_is_touch) &&
	       (count == 1 || is_named(frames[count - 1], nw_is_breakpoint_entry)) ? count : 0;
}

bool nw_is_between_functions(u64 frame)
{
	return is_named(frame, nw_is_frameless);
}

/* How many frames lie inside the innermost slow path, short of an interrupt. */
static unsigned int count_in_wait(const u64 *frames, unsigned int nr_frames)
{
	for (unsigned int i = 0, end = nw_interrupted_frame(frames, nr_frames); i < end; i++) {
		/* The first test only saves looking up every frame. */
		if (in_lock_functions(nw_frame_function(frames[i])) &&
		    is_named(frames[i], nw_is_slow_path))
			return i;
	}
	return 0;
}

bool nw_walk_next(struct nw_walk *walk)
{
	if (!walk->next)
		walk->in_wait = count_in_wait(walk->frames, walk->end);
	while (walk->next < walk->end) {
		u64 frame = walk->frames[walk->next++];
		bool link = nmiwatch_frame_kind(frame) == NMIWATCH_FRAME_LINK;

		/* After a call has returned, the link register points into the function itself. */
		if (link && nw_symbol_has(&walk->symbol, nw_frame_function(frame)))
			continue;
		nw_lookup(&walk->symbol, nw_frame_function(frame));
		if (link && !walk->symbol.size)
			continue;
		if (walk->next <= walk->in_wait && walk->symbol.role == NW_ROLE_OTHER)
			walk->symbol.role = NW_ROLE_HELPER;
		walk->frame = frame;
		return true;
	}
	return false;
}
