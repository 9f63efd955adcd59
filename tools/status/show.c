// SPDX-License-Identifier: GPL-2.0
/* Reads the health of the module, and prints it in the chosen format. */
#include "health.h"
#include "json.h"
#include "lib/atomic_file.h"
#include "lib/util.h"
#include "prometheus.h"
#include "show.h"
#include "text.h"

int status_show(enum status_format format, const char *path)
{
	struct draft draft = { .file = stdout };
	struct health health;

	health_read(&health);
	if (path) {
		draft_check(path);
		if (!draft_open(&draft, path, 0666))
			return EXIT_ERROR;
	}
	if (format == STATUS_JSON)
		health_print_json(draft.file, &health);
	else if (format == STATUS_PROMETHEUS)
		health_print_prometheus(draft.file, &health);
	else
		health_print_text(draft.file, &health);
	status_free(health.cpus, health.count);
	if (path && !draft_commit(&draft))
		return EXIT_ERROR;
	return health.healthy ? EXIT_FINE : EXIT_FINDING;
}
