// SPDX-License-Identifier: GPL-2.0
/* Parses time stamps, caller ids, and what syslog, the journal and /dev/kmsg add. */
#include <ctype.h>
#include <json-c/json.h>
#include <stdlib.h>
#include <string.h>

#include "lib/message.h"
#include "prefix.h"

#define DIGITS		"0123456789"
/* How far into a line a prefix can reach. */
#define PREFIX_LEN	96

static double take_digits(char **text)
{
	double value = 0;

	/* A run too long for a time fails the caller's test of what follows. */
	for (int len = 0; is_digit(**text) && len < 18; len++)
		value = value * 10 + (*(*text)++ - '0');
	return value;
}

static void set_uptime(struct origin *at, double seconds)
{
	at->time = seconds;
	at->uptime = true;
}

/* "C3" or "T412". */
static char *parse_caller(char *text, struct origin *at)
{
	char *end = text + 1;
	double id;

	if (*text != 'C' && *text != 'T')
		return NULL;
	id = take_digits(&end);
	if (end == text + 1 || id > 1e9)
		return NULL;
	at->caller = *text == 'C' ? CPU_CALLER((int)id) : (int)id + 1;
	return end;
}

char *skip_caller(char *text, struct origin *at)
{
	char *end = text + (*text == ' ');
	struct origin found = *at;

	if (*end != '[')
		return text;
	end = parse_caller(end + 1 + strspn(end + 1, " "), &found);
	if (!end || *end != ']')
		return text;
	*at = found;
	return end + 1;
}

/*
 * Finds HH:MM:SS within @len bytes, and returns its end. Dates come in every order and
 * language, so the number before it stands for the day.
 */
static char *find_clock(char *text, size_t len, struct origin *at)
{
	for (char *c = text; (c = memchr(c, ':', len - (c - text))); c++) {
		char *hour = c - 2, *day = hour, *end = c + 6;
		double seconds;

		if (c - text < 2 || end > text + len || c[3] != ':' || strspn(hour, DIGITS) != 2 ||
		    strspn(c + 1, DIGITS) != 2 || strspn(c + 4, DIGITS) != 2 ||
		    (hour > text && is_digit(hour[-1])))
			continue;
		while (day > text && !is_digit(day[-1]))
			day--;
		while (day > text && is_digit(day[-1]))
			day--;
		at->time = UNKNOWN;
		at->uptime = false;
		if (day == hour || !is_digit(*day))
			return end;
		seconds = take_digits(&day) * 24;
		for (int i = 0; i < 3; i++, hour++)
			seconds = (seconds + take_digits(&hour)) * (i < 2 ? 60 : 1);
		at->time = seconds;
		return end;
	}
	return NULL;
}

/* @text follows a '['. Returns what follows the ']'. */
static char *parse_stamp(char *text, struct origin *at)
{
	char *end = text + strspn(text, " ");
	bool relative = *end == '+';
	double seconds;

	end += relative;
	seconds = take_digits(&end);
	if (*end == '.' && is_digit(end[-1])) {
		char *fraction = ++end;
		double part = take_digits(&end);
		ptrdiff_t places = end - fraction;

		/* dmesg -d adds the time since the last line. */
		if (!strncmp(end, " <", 2))
			end += strspn(end, " <.>" DIGITS);
		if (*end == ']' && places >= 3) {
			while (places--)
				part /= 10;
			if (!relative)
				set_uptime(at, seconds + part);
			return end + 1;
		}
	}
	end = memchr(text, ']', strnlen(text, DATE_LEN));
	if (!end || memchr(text, '[', end - text) || !find_clock(text, end - text, at))
		return NULL;
	return end + 1;
}

char *find_stamp(char *text, char **start, struct origin *at)
{
	for (char *open = text; (open = strchr(open, '[')); open++) {
		char *end = parse_stamp(open + 1, at);

		if (end) {
			*start = open;
			at->caller = 0;
			return skip_caller(end, at);
		}
	}
	return NULL;
}

char *find_broken_stamp(char *line)
{
	char *open = strrchr(line, '[');

	if (!open || strchr(open, ']') || strlen(open) > DATE_LEN)
		return NULL;
	return !open[1] || open[1] == ' ' || isupper((unsigned char)open[1]) ? open : NULL;
}

/* Whether one of the first words of @text is a tag like "sshd[812]:". */
static bool has_program_tag(const char *text)
{
	for (int word = 0; word < 2; word++) {
		const char *end;

		text += strspn(text, " ");
		end = text + strcspn(text, " ");
		if (end - text > 4 && isalpha((unsigned char)*text) && !strncmp(end - 2, "]:", 2))
			return true;
		text = end;
	}
	return false;
}

/* Steps back from @clock over "May  2 " or "2025-05-02T". */
static char *find_date(char *text, char *clock)
{
	char *day = clock - (clock > text), *month;

	while (day > text && (is_digit(day[-1]) || day[-1] == '-'))
		day--;
	for (month = day; month > text && month[-1] == ' ';)
		month--;
	if (month - text >= 3 && isupper((unsigned char)month[-3]) &&
	    islower((unsigned char)month[-1]))
		return month - 3;
	return day;
}

char *find_syslog(char *text, char **start, struct origin *at)
{
	char *end = find_clock(text, strlen(text), at), *tag;

	if (!end)
		return NULL;
	*start = find_date(text, end - strlen("HH:MM:SS"));
	at->host = 0;
	text = end;
	text += strcspn(text, BLANKS);
	tag = memmem(text, strnlen(text, PREFIX_LEN), " kernel:", strlen(" kernel:"));
	if (!tag)
		return has_program_tag(text) ? text + strlen(text) : text;
	for (text += strspn(text, BLANKS); text < tag && *text != ' '; text++)
		at->host = at->host * 31 + (unsigned char)*text;
	return skip_caller(tag + strlen(" kernel:"), at);
}

char *skip_kmsg(char *line, struct origin *at)
{
	char *end, *text = line, *caller;
	double microseconds = 0;

	if (!is_digit(*line))
		return NULL;
	end = line + strcspn(line, "; ");
	if (*end != ';')
		return NULL;
	/* Netconsole can put the kernel's release first. */
	if (text[strspn(text, DIGITS)] == '.')
		text += strcspn(text, ",;") + 1;
	for (int field = 0; field < 3; field++) {
		microseconds = take_digits(&text);
		if (text >= end || *text++ != ',')
			return NULL;
	}
	set_uptime(at, microseconds / 1e6);
	caller = memmem(text, end - text, "caller=", strlen("caller="));
	if (caller)
		parse_caller(caller + strlen("caller="), at);
	return end + 1;
}

/* The opening quote of the string that is @key's value, or NULL. */
static char *find_json_string(char *line, const char *key)
{
	char *value = strstr(line, key);

	if (!value)
		return NULL;
	value += strlen(key);
	value += strspn(value, " :");
	return *value == '"' ? value : NULL;
}

/* Decodes it in place, also if it is cut off. Returns NULL if it is not JSON. */
static char *decode_json_string(char *text)
{
	struct json_tokener *tokener = json_tokener_new_ex(1);
	struct json_object *string;
	size_t len = strlen(text);

	if (!tokener)
		die("out of memory");
	string = json_tokener_parse_ex(tokener, text, (int)len);
	if (json_tokener_get_error(tokener) == json_tokener_continue)
		string = json_tokener_parse_ex(tokener, "\"", 1);
	json_tokener_free(tokener);
	if (!string)
		return NULL;
	copy_text(text, len + 1, json_object_get_string(string),
		  json_object_get_string_len(string));
	json_object_put(string);
	for (char *blank = text; (blank = strpbrk(blank, "\t\n"));)
		*blank = ' ';
	return text;
}

/*
 * json-c gets the message alone. Whole records take four times as long, and do not parse if they
 * are cut off or spread over several lines.
 */
char *skip_journal(char *line, struct origin *at)
{
	char *message, *time, *program;

	message = *line == '{' || *line == '"' ? find_json_string(line, "\"MESSAGE\"") : NULL;
	if (!message)
		return NULL;
	time = find_json_string(line, "\"_SOURCE_MONOTONIC_TIMESTAMP\"") ?:
	       find_json_string(line, "\"__MONOTONIC_TIMESTAMP\"");
	if (time) {
		time++;
		set_uptime(at, take_digits(&time) / 1e6);
	}
	program = find_json_string(line, "\"SYSLOG_IDENTIFIER\"");
	if (program && strncmp(program + 1, "kernel", strlen("kernel")) != 0)
		return message + strlen(message);
	return decode_json_string(message);
}

/* The byte that two hexadecimal digits stand for, or 0. */
static char hex_byte(const char *text)
{
	if (!isxdigit((unsigned char)text[0]) || !isxdigit((unsigned char)text[1]))
		return 0;
	return (char)strtol((char[]){ text[0], text[1], '\0' }, NULL, 16);
}

/* Puts the byte that @at begins with in *@to, and returns how many bytes spelled it. */
static int unescape_one(const char *at, bool after_blank, char *to)
{
	*to = *at;
	if (at[0] == '\\' && at[1] == 'x' && hex_byte(at + 2)) {
		*to = hex_byte(at + 2);
		return 4;
	}
	if (at[0] == '\\' && (at[1] == 't' || at[1] == 'n')) {
		*to = ' ';
		return 2;
	}
	if (at[0] == '\\' && at[1] == '/') {
		*to = '/';
		return 2;
	}
	if (!strncmp(at, "#011", 4) || !strncmp(at, "#012", 4) || !strncmp(at, "#015", 4)) {
		*to = ' ';
		return 4;
	}
	/* In "fqs=20" it is no escape, but that is neither a line's end nor a word's start. */
	if ((!strncmp(at, "=09", 3) || !strncmp(at, "=20", 3)) && (after_blank || !at[3])) {
		*to = ' ';
		return 3;
	}
	return 1;
}

void unescape(char *text)
{
	char *to = strpbrk(text, "\\#=");

	if (!to)
		return;
	for (const char *at = to; *at; to++) {
		char c = *at;

		if (c == '\\' || c == '#' || c == '=')
			at += unescape_one(at, to == text || to[-1] == ' ', &c);
		else
			at++;
		*to = c;
	}
	*to = '\0';
}
