// SPDX-License-Identifier: GPL-2.0
/* Chooses a format by the ending of a file's name, and writes the file. */
#include "folded.h"
#include "lib/atomic_file.h"
#include "lib/message.h"
#include "lib/text.h"
#include "output.h"
#include "pprof.h"
#include "svg.h"

static const struct format {
	const char *ending;
	void (*write)(FILE *to, const struct profile *profile);
} formats[] = {
	{ ".folded", format_folded },
	{ ".svg", format_svg },
	{ PPROF_ENDING, format_pprof },
};

static const struct format *format_of(const char *path)
{
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		if (ends_with(path, formats[i].ending))
			return &formats[i];
	}
	return NULL;
}

bool output_has_format(const char *path)
{
	return format_of(path);
}

bool output_has_lines(char *const *paths)
{
	while (*paths && !ends_with(*paths, PPROF_ENDING))
		paths++;
	return *paths;
}

void output_check(const char *path)
{
	if (!output_has_format(path))
		die("cannot tell the format of '%s': the name must end in " OUTPUT_ENDINGS, path);
	atomic_file_check(path);
}

bool output_write(const char *path, const struct profile *profile)
{
	struct atomic_file out;

	if (!atomic_file_open(&out, path, 0666))
		return false;
	format_of(path)->write(out.file, profile);
	return atomic_file_commit(&out);
}
