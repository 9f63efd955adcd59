// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "installed.h"
#include "lib/util.h"

struct installed {
	char *name, *path;
};

static struct installed *modules;
static size_t count;

/* Each line begins with a path and a colon. */
static void read_list(void)
{
	char *directory, *list, *line = NULL;
	struct utsname machine = {};
	size_t size;
	FILE *file;

	uname(&machine);
	directory = xasprintf("/lib/modules/%s/", machine.release);
	list = xasprintf("%smodules.dep", directory);
	file = fopen(list, "re");
	while (file && getline(&line, &size, file) > 0) {
		char *path = xasprintf("%s%.*s", *line == '/' ? "" : directory,
				       (int)strcspn(line, ":"), line);
		char *name = xstrdup(basename(path));

		name[strcspn(name, ".")] = '\0';
		for (char *dash = name; (dash = strchr(dash, '-'));)
			*dash = '_';
		modules = grow(modules, count, sizeof(*modules));
		modules[count++] = (struct installed) { name, path };
	}
	if (file)
		fclose(file);
	free(line);
	free(list);
	free(directory);
}

char *module_file(const char *name)
{
	if (!modules)
		read_list();
	for (size_t i = 0; i < count; i++) {
		if (!strcmp(modules[i].name, name))
			return xstrdup(modules[i].path);
	}
	return NULL;
}
