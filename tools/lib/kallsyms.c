// SPDX-License-Identifier: GPL-2.0
/* The parser of /proc/kallsyms. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kallsyms.h"

/* ADDRESS TYPE NAME, and for a module's symbol a tab and [MODULE]. */
static bool parse_line(char *line, struct kallsym *symbol)
{
	char *rest;

	symbol->address = strtoull(line, &rest, 16);
	if (strlen(rest) < strlen(" T x"))
		return false;
	symbol->is_code = strchr("tTwW", rest[1]);
	rest += strlen(" T ");
	symbol->name = strsep(&rest, "\t\n");
	strsep(&rest, "[");
	symbol->module = strsep(&rest, "]");
	return true;
}

bool kallsyms_each(void (*visit)(void *arg, const struct kallsym *symbol), void *arg)
{
	FILE *file = fopen(KALLSYMS, "re");
	char *line = NULL, buffer[16384];
	struct kallsym symbol;
	size_t size;

	if (!file)
		return false;
	/* procfs asks for reads of 1 KiB, and this file has megabytes. */
	setvbuf(file, buffer, _IOFBF, sizeof(buffer));
	while (getline(&line, &size, file) > 0) {
		if (parse_line(line, &symbol))
			visit(arg, &symbol);
	}
	free(line);
	fclose(file);
	return true;
}
