// SPDX-License-Identifier: GPL-2.0
/*
 * Cuts a log into lines. getline() will not do: a log may have lost its newlines, or end its
 * lines with CR, and must still be read to its end in constant memory.
 *
 * All that matters in a log is ASCII. So dropping NULs, which serial captures need
 * anyway, also reads UTF-16, and a byte order mark is just one more unknown prefix.
 */
#include <errno.h>
#include <string.h>

#include "lib/compiler.h"
#include "lines.h"

#define ESC		0x1b
#define BLOCK_BYTES	65536

struct text {
	line_fn *take;
	void *context;
	enum { PLAIN, AFTER_CR, AFTER_ESC, IN_SEQUENCE } state;
	unsigned long number;
	size_t len;
	char line[MAX_LINE + 1];
};

static const char *refusal(const char *start, size_t len)
{
	static const struct {
		const char *magic, *why;
	} formats[] = {
		{ "\x1f\x8b", "it is compressed with gzip; pipe it through zcat" },
		{ "\3757zXZ", "it is compressed with xz; pipe it through xzcat" },
		{ "\x28\xb5\x2f\xfd", "it is compressed with zstd; pipe it through zstdcat" },
		{ "\x04\x22\x4d\x18", "it is compressed with lz4; pipe it through lz4cat" },
		{ "BZh", "it is compressed with bzip2; pipe it through bzcat" },
		{ "PK\3\4", "it is a zip archive; pipe it through funzip" },
		{ "LPKSHHRH", "it is a binary journal; pipe in the output of journalctl --file" },
		{ "KDUMP   ", "it is a crash dump; get its log with makedumpfile --dump-dmesg" },
		{ "\177ELF",
		  "it is an ELF file; a kernel goes after --vmlinux, and vmcore-dmesg gets a crash dump's log"
		},
	};

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		size_t magic_len = strlen(formats[i].magic);

		if (len >= magic_len && !memcmp(start, formats[i].magic, magic_len))
			return formats[i].why;
	}
	return NULL;
}

/* Passes on the first @len bytes, and keeps the rest. */
static void pass_on(struct text *text, size_t len)
{
	char next = text->line[len];

	text->line[len] = '\0';
	text->take(text->context, text->line, text->number);
	text->line[len] = next;
	text->len -= len;
	memmove(text->line, text->line + len, text->len);
}

/* A log that has lost its newlines is best cut where a time stamp may begin. */
static void make_room(struct text *text)
{
	for (size_t at = MAX_LINE - 2; at > MAX_LINE / 2; at--) {
		const char *c = text->line + at;

		if (c[0] == '[' && c[-1] != ']' && (c[1] == ' ' || (c[1] >= '0' && c[1] <= '9'))) {
			pass_on(text, at);
			return;
		}
	}
	pass_on(text, MAX_LINE);
}

/* Quoted-printable mail breaks a line with '=', near its 76th column. */
static bool is_soft_break(const struct text *text)
{
	return text->len >= 70 && text->line[text->len - 1] == '=' &&
	       text->line[text->len - 2] != '=';
}

static void end_line(struct text *text)
{
	if (is_soft_break(text))
		text->len--;
	else
		pass_on(text, text->len);
	text->number++;
}

static void add_char(struct text *text, unsigned char c)
{
	if (text->len == MAX_LINE)
		make_room(text);
	/* Web pages and mailers indent with no-break spaces. */
	if (c == 0xa0) {
		unsigned char last = text->len ? text->line[text->len - 1] : 0;

		if (last == 0xc2)
			text->len--;
		if (last == 0xc2 || last < 0x80)
			c = ' ';
	}
	text->line[text->len++] = (char)c;
}

static void add_byte(struct text *text, unsigned char c)
{
	bool after_cr = text->state == AFTER_CR;

	if (!c)
		return;
	if (c == '\r' || c == '\n') {
		if (!after_cr)
			end_line(text);
		text->state = c == '\r' ? AFTER_CR : PLAIN;
	} else if (c == ESC) {
		text->state = AFTER_ESC;
	} else if (text->state == AFTER_ESC) {
		text->state = c == '[' || c == '(' ? IN_SEQUENCE : PLAIN;
	} else if (text->state == IN_SEQUENCE) {
		text->state = c >= '@' ? PLAIN : IN_SEQUENCE;
	} else {
		text->state = PLAIN;
		if (c >= ' ' || c == '\t')
			add_char(text, c);
	}
}

/* Copies the printable ASCII that @bytes begins with, and returns its length. */
static size_t add_run(struct text *text, const char *bytes, size_t len)
{
	size_t room = MAX_LINE - text->len, run = 0;

	if (text->state != PLAIN)
		return 0;
	for (len = len < room ? len : room; run < len && (signed char)bytes[run] >= ' '; run++)
		;
	memcpy(text->line + text->len, bytes, run);
	text->len += run;
	return run;
}

const char *lines_read(FILE *file, line_fn *take, void *context)
{
	struct text text = { .take = take, .context = context, .number = 1 };
	char block[BLOCK_BYTES];
	bool first = true;

	do {
		size_t len = fread(block, 1, sizeof(block), file);
		const char *why = first ? refusal(block, len) : NULL;

		if (ferror(file))
			return strerror(errno);
		if (why)
			return why;
		first = false;
		for (size_t i = 0; i < len; i++) {
			i += add_run(&text, block + i, len - i);
			if (i < len)
				add_byte(&text, block[i]);
		}
	} while (!feof(file));
	pass_on(&text, text.len);
	return NULL;
}
