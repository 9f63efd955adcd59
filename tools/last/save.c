// SPDX-License-Identifier: GPL-2.0
/* An account is two files, NUMBER-TIME-ENDED.txt and .json. The numbers rise; the clock may not. */
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "json.h"
#include "lib/alloc.h"
#include "lib/atomic_file.h"
#include "lib/message.h"
#include "mark.h"
#include "save.h"
#include "text.h"

#define MAX_BYTES	(16 << 20)
#define MAX_FILES	200

#define DIGITS		"[0-9][0-9][0-9][0-9][0-9][0-9]"
#define ACCOUNTS	STATE_PATH "/" DIGITS "-*Z-*.[jt][sx][ot]*"

static unsigned long number_of(const char *path)
{
	return strtoul(path + strlen(STATE_PATH "/"), NULL, 10);
}

static unsigned long next_number(void)
{
	unsigned long number = 1;
	glob_t found = {};

	if (!glob(ACCOUNTS, 0, NULL, &found))
		number += number_of(found.gl_pathv[found.gl_pathc - 1]);
	globfree(&found);
	return number;
}

static bool write_file(const char *stem, const struct account *account, bool last, bool json)
{
	char *path = xasprintf("%s.%s", stem, json ? "json" : "txt");
	struct atomic_file out;
	bool opened = atomic_file_open(&out, path, 0600);

	free(path);
	if (!opened)
		return false;
	if (json)
		accounts_print_json(out.file, account, 1);
	else
		account_print(out.file, account, last);
	return atomic_file_commit(&out);
}

static bool write_account(const struct account *account, bool last, const struct boot *running)
{
	time_t end = (time_t)(account->boot.source ? account->boot.end : running->start);
	char when[32] = "Z", *stem;
	struct tm utc;
	bool done;

	if (gmtime_r(&end, &utc))
		strftime(when, sizeof(when), "%Y%m%dT%H%M%SZ", &utc);
	stem = xasprintf(STATE_PATH "/%06lu-%s-%s", next_number(), when,
			 ended_name(account->ended));
	done = write_file(stem, account, last, true) && write_file(stem, account, last, false);
	free(stem);
	return done;
}

/* The oldest go first, but those of crashes only after all others. None from @kept on goes. */
static void prune(unsigned long kept)
{
	glob_t found = {};
	struct stat status;
	off_t bytes = 0;
	size_t count;

	glob(ACCOUNTS, 0, NULL, &found);
	count = found.gl_pathc;
	for (size_t i = 0; i < found.gl_pathc; i++)
		bytes += stat(found.gl_pathv[i], &status) ? 0 : status.st_size;
	for (int crashes = 0; crashes < 2; crashes++) {
		unsigned long going = 0;

		for (size_t i = 0; i < found.gl_pathc && number_of(found.gl_pathv[i]) < kept; i++) {
			const char *path = found.gl_pathv[i];

			if ((strstr(path, "Z-reset.") || strstr(path, "Z-panic.")) != crashes ||
			    (bytes <= MAX_BYTES && count <= MAX_FILES && number_of(path) != going))
				continue;
			going = number_of(path);
			if (!stat(path, &status) && !unlink(path)) {
				bytes -= status.st_size;
				count--;
			}
		}
	}
	globfree(&found);
}

/* The files' names must outlive a reset too, and so must the directory's own. */
static bool sync_directory(const char *path)
{
	int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	bool done = fd >= 0 && (!fsync(fd) || errno == EINVAL);

	if (!done)
		note("cannot write '%s': %m", path);
	if (fd >= 0)
		close(fd);
	return done;
}

bool history_save(const struct history *history)
{
	const struct banks *banks = &history->banks;
	unsigned long first = next_number();
	bool done = true;

	/* A small system may lack these. */
	mkdir("/var", 0755);
	mkdir("/var/lib", 0755);
	if (mkdir(STATE_PATH, 0700) && errno != EEXIST) {
		note("cannot make " STATE_PATH ": %m");
		return false;
	}
	for (size_t i = history->count; done && i--;)
		done = write_account(&history->accounts[i], !i, &history->running);
	if (!done || !sync_directory(STATE_PATH) || !sync_directory(STATE_PATH "/.."))
		return false;
	for (size_t i = 0; i < history->count; i++) {
		if (history->records[i])
			done &= banks_mark_saved(history->records[i]);
	}
	prune(first);
	return mark_make(&history->running, banks_region(banks)) &&
	       sync_directory(STATE_PATH) && done;
}
