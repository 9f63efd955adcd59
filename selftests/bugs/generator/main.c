// SPDX-License-Identifier: GPL-2.0
/*
 * usage: generate {spinning | sleeping | sleeping-rt} SEED...
 * Writes SEED.c for each bug into the current directory, and o1.c, o2.c and os.c, which include
 * those of one level of optimisation. Prints the answers.
 */
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "answer.h"
#include "choose.h"
#include "choose_sleeping.h"
#include "dice.h"
#include "driver.h"

static FILE *create(const char *stem)
{
	char path[32];
	FILE *file;

	snprintf(path, sizeof(path), "%s.c", stem);
	file = fopen(path, "w");
	if (!file)
		err(2, "cannot write %s", path);
	return file;
}

static void finish(FILE *file)
{
	if (ferror(file) || fclose(file))
		err(2, "cannot write");
}

static void write_group(const struct bug *bugs, int count, enum optimisation level)
{
	static const char * const stems[] = { "o1", "o2", "os" };
	FILE *to = create(stems[level]);

	fputs("#include \"stage.h\"\n\n", to);
	for (int i = 0; i < count; i++) {
		if (bugs[i].optimisation == level)
			fprintf(to, "#include \"%u.c\"\n", bugs[i].seed);
	}
	fprintf(to, "\nconst struct stage_bug *const stage_bugs_%s[] = {\n", stems[level]);
	for (int i = 0; i < count; i++) {
		if (bugs[i].optimisation == level)
			fprintf(to, "\t&%s_bug,\n", bugs[i].prefix);
	}
	fputs("\tNULL\n};\n", to);
	finish(to);
}

static enum family family_called(const char *name)
{
	static const char * const names[] = { "spinning", "sleeping", "sleeping-rt" };

	for (int i = 0; name && i < COUNT(names); i++) {
		if (!strcmp(name, names[i]))
			return i;
	}
	errx(2, "usage: generate {spinning | sleeping | sleeping-rt} SEED...");
}

int main(int argc, char **argv)
{
	struct bug *bugs = calloc(argc, sizeof(*bugs));
	enum family family = family_called(argv[1]);

	if (!bugs)
		err(2, "cannot allocate");
	for (int i = 2; i < argc; i++) {
		struct bug *bug = &bugs[i - 2];
		char *end, stem[16];
		unsigned long seed = strtoul(argv[i], &end, 10);
		FILE *source;

		if (end == argv[i] || *end || seed > MAX_SEED)
			errx(2, "a seed is 0 to %d, not '%s'", MAX_SEED, argv[i]);
		if (family == SPINNING)
			choose_bug(bug, seed);
		else
			choose_sleeping_bug(bug, seed, family);
		write_answer(stdout, bug);
		snprintf(stem, sizeof(stem), "%lu", seed);
		source = create(stem);
		fputs("// ", source);
		write_answer(source, bug);
		write_driver(source, bug);
		finish(source);
	}
	for (int level = 0; level < NR_OPTIMISATIONS; level++)
		write_group(bugs, argc - 2, level);
	free(bugs);
	finish(stdout);
	return 0;
}
