// SPDX-License-Identifier: GPL-2.0
/* Reads the health of the module, and prints it in the chosen format. */
#include "health.h"
#include "json.h"
#include "lib/atomic_file.h"
#include "lib/message.h"
#include "prometheus.h"
#include "show.h"
#include "text.h"

int status_show(enum status_format format, const char *path)
{
	struct atomic_file out = { .file = stdout };
	struct health health;

	health_read(&health);
	if (path) {
		atomic_file_check(path);
		if (!atomic_file_open(&out, path, 0666))
			return EXIT_ERROR;
	}
	if (format == STATUS_JSON)
		health_print_json(out.file, &health);
	else if (format == STATUS_PROMETHEUS)
		health_print_prometheus(out.file, &health);
	else
		health_print_text(out.file, &health);
	health_free(&health);
	if (path && !atomic_file_commit(&out))
		return EXIT_ERROR;
	return health.healthy ? EXIT_FINE : EXIT_FINDING;
}
