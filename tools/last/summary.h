/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The last boot in a few words, for status and its metrics. They run as anybody, every minute, and
 * beside stuck CPUs. So they do not work it out, but read what "nmiwatch last" has left in /run.
 */
#ifndef LAST_SUMMARY_H
#define LAST_SUMMARY_H

#include <stdio.h>

struct account;

/* @ended is NULL if there is none, and the next three are unless something was stuck at the end. */
struct last_summary {
	const char *ended, *kind, *signature, *confidence;
	char *line;
};

void last_summary_write(const struct account *account);

void last_summary_read(struct last_summary *summary);

/* A line, if the last boot ended badly. */
void last_summary_print(FILE *to, const struct last_summary *summary);
void last_summary_free(struct last_summary *summary);

#endif
