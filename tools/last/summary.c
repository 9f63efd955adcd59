// SPDX-License-Identifier: GPL-2.0
/* One line of fields. Anybody may read it: /proc/nmiwatch/causes tells as much of this boot. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "account.h"
#include "lib/atomic_file.h"
#include "lib/fields.h"
#include "lib/line.h"
#include "module/load.h"
#include "summary.h"

#define NAME "last-boot"

void last_summary_write(const struct account *account)
{
	const struct finding *lockup = account_lockup(account);
	mode_t mask = umask(0022);
	struct atomic_file out;

	mkdir(RUN_PATH, 0755);
	if (atomic_file_open(&out, RUN_PATH "/" NAME, 0644)) {
		fprintf(out.file, "last ended=%s", ended_name(account->ended));
		if (lockup)
			fprintf(out.file, " kind=%s confidence=%s signature=%s",
				finding_text(lockup, "kind"), finding_text(lockup, "confidence"),
				finding_text(lockup, "signature"));
		fputc('\n', out.file);
		atomic_file_commit(&out);
	}
	umask(mask);
}

void last_summary_read(struct last_summary *summary)
{
	char *fields[MAX_FIELDS];

	*summary = (struct last_summary) { .line = line_try_read(RUN_PATH, NAME) };
	fields_split(summary->line, fields);
	summary->ended = fields_find(fields, "ended");
	summary->kind = fields_find(fields, "kind");
	summary->signature = fields_find(fields, "signature");
	summary->confidence = fields_find(fields, "confidence");
}

void last_summary_print(FILE *to, const struct last_summary *summary)
{
	if (!summary->ended || (strcmp(summary->ended, "panic") != 0 &&
				strcmp(summary->ended, "reset") != 0))
		return;
	fprintf(to, "The last boot ended in a %s", summary->ended);
	if (summary->signature)
		fprintf(to, ", with something stuck: %s", summary->signature);
	fputs(". Run: nmiwatch last\n", to);
}

void last_summary_free(struct last_summary *summary)
{
	free(summary->line);
}
