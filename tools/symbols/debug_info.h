/* SPDX-License-Identifier: GPL-2.0 */
/* An image's debug information. Questions are asked at once, and answered later. */
#ifndef SYMBOLS_DEBUG_INFO_H
#define SYMBOLS_DEBUG_INFO_H

#include "answers.h"
#include "build_id.h"
#include "debug_reader.h"

/* All of it is for the main thread. */
struct debug_info;

/* Takes over @anchors. The reference is the image's, which debug_info_disown() gives up. */
struct debug_info *debug_info_new(const char *name, const struct build_id *id,
				  struct anchor *anchors, size_t nr_anchors);
void debug_info_disown(struct debug_info *info);

struct debug_info *debug_info_share(struct debug_info *info);
void debug_info_put(struct debug_info *info);

/* The same for all that have one build id, and otherwise its own. */
uint64_t debug_info_identity(const struct debug_info *info);

/* Lasts as long as @info, and may not be known yet. NULL if there will be none. */
const struct answer *debug_info_ask(struct debug_info *info, uint64_t address);

/*
 * Its file is let go while there are no questions. So after each, if it wants that, give it a
 * descriptor to take over, or -1. Any further file is looked for as we and @pid see them.
 */
bool debug_info_wants_file(const struct debug_info *info);
void debug_info_give_file(struct debug_info *info, int fd, pid_t pid);

/* Someone waits for its answers. They are then known within two minutes, if only as nothing. */
void debug_info_hurry(struct debug_info *info);

/* Takes in the answers that have come, and has others looked up. It never waits. */
void debug_info_poll(void);

/* Waits until another poll may find more. */
void debug_info_wait(void);

/* Gives up all questions, and lets go of all files. */
void debug_info_stop(void);

#endif
