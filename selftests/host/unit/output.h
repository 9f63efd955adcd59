/* SPDX-License-Identifier: GPL-2.0 */
/* Catches what a test prints on standard output. */
#ifndef UNIT_OUTPUT_H
#define UNIT_OUTPUT_H

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static char output[1 << 20];
static FILE *terminal;

static void begin_output(void)
{
	terminal = stdout;
	*output = '\0';
	stdout = fmemopen(output, sizeof(output), "w");
}

static char *end_output(void)
{
	fclose(stdout);
	stdout = terminal;
	return output;
}

static bool output_has(const char *words)
{
	if (!strstr(output, words))
		printf("# %s\n", output);
	return strstr(output, words);
}

#define EXPECT_HAS(words) EXPECT_TRUE(output_has(words))

#endif
