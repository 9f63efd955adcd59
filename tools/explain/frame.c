// SPDX-License-Identifier: GPL-2.0
/* Parses the frames of a trace, and compares them. */
#include <stdio.h>
#include <stdlib.h>

#include "frame.h"
#include "lib/compiler.h"

#define CACHE_SLOTS 1024

const char *skip_frame_lead(const char *text)
{
	for (;;) {
		const char *end;

		text = skip_blanks(text);
		if (*text == '?') {
			text++;
			continue;
		}
		if (text[0] != '[' || text[1] != '<')
			return text;
		end = skip_name(text + 2);
		if (end[0] != '>' || end[1] != ']')
			return text;
		text = end + 2;
	}
}

/* "[name]", or "[name build-id]". */
static const char *parse_module(const char *text, struct frame *frame)
{
	const char *name = skip_blanks(text), *end, *close;

	if (*name++ != '[')
		return text;
	end = skip_name(name);
	close = *end == ' ' ? skip_name(end + 1) : end;
	if (end == name || *close != ']' || memchr(name, '.', end - name))
		return text;
	copy_text(frame->module, sizeof(frame->module), name, end - name);
	return close + 1;
}

static const char *parse_name(const char *text, struct frame *frame)
{
	const char *end = skip_name(text);

	if (end == text || is_digit(*text) || *text == '.')
		return NULL;
	*frame = (struct frame) {};
	copy_text(frame->name, sizeof(frame->name), text, end - text);
	return end;
}

const char *parse_function(const char *text, struct frame *frame)
{
	text = parse_name(text, frame);
	return text ? parse_module(text, frame) : NULL;
}

bool is_source_line(const char *text)
{
	const char *end;

	if (text[0] != ' ' || text[1] != '(')
		return false;
	for (end = text + 2; is_name(*end) || *end == '/' || *end == '-'; end++)
		;
	return end[0] == ':' && is_digit(end[1]) && end[-2] == '.' && strchr("chS", end[-1]);
}

const char *parse_frame(const char *text, struct frame *frame)
{
	char *end;

	text = parse_name(text, frame);
	if (!text || is_source_line(text))
		return text;
	if (strncmp(text, "+0x", 3) != 0)
		return NULL;
	frame->offset = strtoul(text + 1, &end, 16);
	if (strncmp(end, "/0x", 3) != 0)
		return NULL;
	frame->size = strtoul(end + 1, &end, 16);
	return parse_module(end, frame);
}

bool is_in_sentence(const char *text, const char *name)
{
	static const char *const leads[] = {
		" at", " at:", " is", " by", " in", "IP", "IP:", "):",
	};
	const char *end = name;

	while (end > text && is_blank(end[-1]))
		end--;
	if (end - text > 2 && end[-1] == ']' && end[-2] == '>')
		end = memrchr(text, '[', end - text) ?: end;
	while (end > text && is_blank(end[-1]))
		end--;
	for (size_t i = 0; i < ARRAY_SIZE(leads); i++) {
		size_t len = strlen(leads[i]);

		if ((size_t)(end - text) >= len && !memcmp(end - len, leads[i], len))
			return true;
	}
	return false;
}

/* The lists are slow to search, and a long log has the same few names over and over. */
unsigned int roles_of(const char *name)
{
	static struct {
		char name[sizeof(((struct frame *)NULL)->name)];
		unsigned int roles;
	} cache[CACHE_SLOTS];
	unsigned int slot = 0;

	for (const char *c = name; *c; c++)
		slot = slot * 33 + (unsigned char)*c;
	slot %= CACHE_SLOTS;
	if (strcmp(cache[slot].name, name) != 0) {
		snprintf(cache[slot].name, sizeof(cache[slot].name), "%s", name);
		cache[slot].roles = nw_roles_in_log(name);
	}
	return cache[slot].roles;
}

bool same_subsystem(const struct frame *a, const struct frame *b)
{
	if (*a->module && *b->module)
		return !strcmp(a->module, b->module);
	return same_function(a, b) || (a->roles & b->roles & NW_ROLE_SCHEDULER) ||
	       nw_names_begin_alike(a->name, b->name);
}
