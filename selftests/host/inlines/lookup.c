// SPDX-License-Identifier: GPL-2.0
/*
 * lookup FILE <ADDRESSES: names addresses of FILE as the command would, had a process mapped it.
 * lookup FILE ANCHOR=ADDRESS... <ADDRESSES: the same for a kernel or a module that is loaded so.
 *
 * For each it prints a line of FUNCTION FILE:LINE, innermost first, parted by tabs. The last
 * function's name is left out. With ROOT in the environment, /usr/lib/debug is under that.
 */
#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "symbols/files.h"
#include "symbols/sites.h"
#include "symbols/usyms.h"

#define BASE 0x550000000000

typeof(file_locate) __real_file_locate, __wrap_file_locate;

static struct profile profile = { .wants_lines = true };
static const struct site **sites;
static size_t count;

int __wrap_file_locate(pid_t pid, const char *path)
{
	bool moved = getenv("ROOT") && !strncmp(path, "/usr/lib/debug/", strlen("/usr/lib/debug/"));
	char *whole = xasprintf("%s%s", moved ? getenv("ROOT") : "", path);
	int handle = __real_file_locate(pid, whole);

	free(whole);
	return handle;
}

static bool next_address(uint64_t *address)
{
	char line[32];

	if (!fgets(line, sizeof(line), stdin))
		return false;
	*address = strtoull(line, NULL, 16);
	sites = grow(sites, count, sizeof(*sites));
	return true;
}

static uint64_t offset_of(const struct elf_file *file, uint64_t address)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_filesz)
			return address - segment.p_vaddr + segment.p_offset;
	}
	errx(2, "%" PRIx64 " is in no segment", address);
}

static void ask_of_program(const char *path, int fd)
{
	static struct callers callers = { .count = 1 };
	struct usyms *usyms = usyms_open();
	struct processes all = {};
	struct process *process = process_get(&all, getpid());
	struct elf_file file;
	struct frame frame;
	struct stat info;
	uint64_t address;

	if (fstat(fd, &info) || !elf_file_open(&file, fd))
		errx(2, "%s is no ELF file", path);
	process_map(process, &(struct map_info) {
		.pid = getpid(), .start = BASE, .end = BASE + info.st_size, .path = path,
		.inode = info.st_ino,
	});
	while (next_address(&address)) {
		callers.list[0] = (struct caller) {
			BASE + offset_of(&file, address), process->mappings, true
		};
		usyms_name(usyms, &profile, process, &callers, &frame);
		sites[count++] = frame.site ?: site_of(frame.function);
	}
	elf_file_close(&file);
	usyms_close(usyms);
	processes_free(&all);
}

static void ask_of_kernel(const char *path, int fd, char **words, size_t nr_words)
{
	const struct function *function = profile_function(&profile, "real", path, true);
	struct anchor *anchors = xcalloc(nr_words, sizeof(*anchors));
	struct debug_info *info;
	uint64_t address;

	for (size_t i = 0; i < nr_words; i++) {
		anchors[i].name = xstrdup(strsep(&words[i], "="));
		anchors[i].address = strtoull(words[i], NULL, 16);
	}
	info = debug_info_new(path, &(struct build_id) {}, anchors, nr_words);
	debug_info_give_file(info, fd, 0);
	while (next_address(&address))
		sites[count++] = sites_get(&profile, function, info, address);
	debug_info_disown(info);
}

static void print(const struct site *site)
{
	for (site = site->better ?: site; site; site = site->host)
		printf("%s %s:%u%c", site->host ? site->function->name : "",
		       site->file && site->line ? site->file : "??", site->line,
		       site->host ? '\t' : '\n');
}

int main(int argc, char **argv)
{
	char *path = argc > 1 ? realpath(argv[1], NULL) : NULL;
	int fd = path ? open(path, O_RDONLY) : -1;

	if (fd < 0)
		errx(2, "usage: lookup FILE [ANCHOR=ADDRESS]... <ADDRESSES");
	if (argc > 2)
		ask_of_kernel(path, fd, argv + 2, argc - 2);
	else
		ask_of_program(path, fd);
	while (debug_info_poll(), !sites_demand(&profile))
		debug_info_wait();
	for (size_t i = 0; i < count; i++)
		print(sites[i]);
	debug_info_stop();
	profile_free(&profile);
	free(path);
	return 0;
}
