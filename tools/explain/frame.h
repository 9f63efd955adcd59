/* SPDX-License-Identifier: GPL-2.0 */
/* A frame, and the ways that logs write one. */
#ifndef EXPLAIN_FRAME_H
#define EXPLAIN_FRAME_H

#include <stdbool.h>
#include <string.h>

#include "analysis/log_names.h"

/**
 * struct frame - a place in the kernel's code
 * @name: the function; empty if there is none
 * @module: empty for the kernel proper
 * @offset: from the function's start
 * @size: the function's, or 0 where the log has a bare name
 * @roles: what the name says, as bits of enum nw_role
 * @guess: the unwinder marked it with '?'
 * @exact: an interrupted instruction rather than a return address
 */
struct frame {
	char name[128], module[56];
	unsigned int offset, size, roles;
	bool guess, exact;
};

static inline bool can_be_blamed(const struct frame *frame)
{
	return !frame->guess && !(frame->roles & ~NW_ROLE_SCHEDULER);
}

static inline bool same_function(const struct frame *a, const struct frame *b)
{
	return !nw_compare_names(a->name, b->name);
}

static inline bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static inline bool is_blank(char c)
{
	return c == ' ' || c == '\t' || c == '\n';
}

static inline bool is_name(char c)
{
	return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || is_digit(c) || c == '_' || c == '.';
}

static inline const char *skip_blanks(const char *text)
{
	while (is_blank(*text))
		text++;
	return text;
}

static inline const char *skip_name(const char *text)
{
	while (is_name(*text))
		text++;
	return text;
}

static inline void copy_text(char *to, size_t size, const char *from, size_t len)
{
	len = len < size ? len : size - 1;
	memcpy(to, from, len);
	to[len] = '\0';
}

/* Skips what can stand before a frame's name: blanks, '?' and addresses. */
const char *skip_frame_lead(const char *text);

/* Parses "function" or "function [module]". Returns what follows, or NULL. */
const char *parse_function(const char *text, struct frame *frame);

/* The same for "function+0x1/0x2 [module]". */
const char *parse_frame(const char *text, struct frame *frame);

/* The kernel's decode_stacktrace.sh puts " (dir/file.c:12)" in the offset's place. */
bool is_source_line(const char *text);

/* Warnings, lockdep and the like have a @name within a sentence, which makes no frame. */
bool is_in_sentence(const char *text, const char *name);

/* nw_roles_in_log(), but faster. */
unsigned int roles_of(const char *name);

/* Whether they are likely to share locks: by their module, or how their names begin. */
bool same_subsystem(const struct frame *a, const struct frame *b);

#endif
