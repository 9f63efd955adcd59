/* SPDX-License-Identifier: GPL-2.0 */
/*
 * From frames to functions. Also compiled on the host.
 *
 * A function is passed around as any address inside it; zero is none.
 */
#ifndef NW_SYMBOL_H
#define NW_SYMBOL_H

#include "function.h"
#include "sample.h"

/**
 * struct nw_walk - a way through frames, from the innermost
 * @frames: encoded as in a sample
 * @end: the index to stop at
 * @next: the index to look at next
 * @in_wait: how many frames lie inside a lock's slow path. They all count as its helpers.
 * @frame: the latest frame
 * @symbol: its function
 */
struct nw_walk {
	const u64 *frames;
	unsigned int end;
	unsigned int next;
	unsigned int in_wait;
	u64 frame;
	struct nw_symbol symbol;
};

/* The byte that tells a frame's function: a call can be a function's last instruction. */
static inline u64 nw_frame_function(u64 frame)
{
	return nmiwatch_frame_address(frame) - (nmiwatch_frame_kind(frame) != NMIWATCH_FRAME_PC);
}

static inline bool nw_symbol_has(const struct nw_symbol *symbol, u64 address)
{
	return address == symbol->start || address - symbol->start < symbol->size;
}

/* Context: Any, for all of these. They take no lock, but are slow. */

/* "NAME+OFFSET/SIZE [MODULE]", or a number. */
void nw_name_frame(char *buf, size_t size, u64 frame);

void nw_lookup(struct nw_symbol *symbol, u64 address);

/* @address, or zero. */
u64 nw_if_in_module(u64 address);

bool nw_in_same_module(u64 a, u64 b);
bool nw_in_same_function(u64 a, u64 b);
u64 nw_function_start(u64 address);

/* Like strcmp(), by their names. */
int nw_compare_functions(u64 a, u64 b);

/* The index of the frame that an interrupt or exception broke into; @nr_frames if none. */
unsigned int nw_interrupted_frame(const u64 *frames, unsigned int nr_frames);

/*
 * How many of @frames are those of our own breakpoint on touches of the watchdog. It takes most of
 * the time of a loop that touches, and is no part of it.
 */
unsigned int nw_frames_in_probe(const u64 *frames, unsigned int nr_frames);

/* Whether @frame is in a thunk, or in the code by which an interrupt comes and goes. */
bool nw_is_between_functions(u64 frame);

/* Step to the next frame that is a real caller. Returns false at the end. */
bool nw_walk_next(struct nw_walk *walk);

#endif
