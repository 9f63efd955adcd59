// SPDX-License-Identifier: GPL-2.0
/*
 * Reads debug information, in a child process.
 *
 * Any user chooses the file, and an honest one can take seconds and hundreds of megabytes. In a
 * child it keeps no sample waiting, its memory has a limit and comes back, and it can be mapped:
 * a file that shrinks, or leads libdw astray, ends only the child.
 */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "debug_reader.h"
#include "demangle.h"
#include "lib/alloc.h"
#include "lib/hash_table.h"
#include "lib/message.h"
#include "source.h"

/* The loaded addresses from @start have those from @in_file. */
struct stretch {
	uint64_t start, bytes, in_file;
};

struct reader {
	struct source *source;
	struct stretch *stretches;
	size_t nr_stretches;
	struct hash_table names;
	FILE *out;
};

/* Of an inlined call. Most are met at many addresses. */
struct known_name {
	const void *entry;
	char *text;
};

/* Not die(): what the parent has yet to do at its exit is not for us to do. */
static __noreturn void give_up(void)
{
	_exit(EXIT_ERROR);
}

static void lower_limit(int resource, rlim_t value)
{
	struct rlimit limit;

	if (getrlimit(resource, &limit))
		give_up();
	limit.rlim_cur = MIN(limit.rlim_cur, value);
	if (setrlimit(resource, &limit))
		give_up();
}

/* What the parent's heap counts for already. */
static size_t inherited_bytes(void)
{
	FILE *file = fopen("/proc/self/statm", "re");
	char line[256], *at = line;
	size_t pages = 0;

	if (!file || !fgets(line, sizeof(line), file))
		give_up();
	for (int field = 0; field < 6; field++)
		pages = strtoul(at, &at, 10);
	fclose(file);
	return pages * sysconf(_SC_PAGESIZE);
}

static void confine(const struct debug_input *input, int out, size_t bytes)
{
	int highest = MAX(out, MAX(input->fd, input->shared_fd));
	sigset_t signals;

	/* Ctrl-C is for the parent, which then waits for us. */
	sigfillset(&signals);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	/* A bad file is no reason for a core dump. */
	prctl(PR_SET_DUMPABLE, 0);
	for (int fd = 0; fd < highest; fd++) {
		if (fd != out && fd != input->fd && fd != input->shared_fd)
			close(fd);
	}
	closefrom(highest + 1);
	lower_limit(RLIMIT_DATA, inherited_bytes() + bytes / 4 * 3);
	lower_limit(RLIMIT_FSIZE, bytes / 4);
	/* libdw would open any path that the file names. */
	lower_limit(RLIMIT_NOFILE, 0);
}

static const char *name_of_section(Elf *elf, Elf_Scn *section, GElf_Shdr *header)
{
	size_t names;

	if (elf_getshdrstrndx(elf, &names) || !gelf_getshdr(section, header))
		give_up();
	return elf_strptr(elf, names, header->sh_name) ?: "";
}

static bool is_needed(const char *name)
{
	static const char *const needed[] = {
		"abbrev", "addr", "info", "line", "line_str", "ranges", "rnglists", "str",
		"str_offsets",
	};

	for (size_t i = 0; i < ARRAY_SIZE(needed); i++) {
		if (!strcmp(name, needed[i]))
			return true;
	}
	return false;
}

/* libdw would inflate every section, and do without any for which there is no room. */
static Dwarf *open_dwarf(Elf *elf)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;

	while ((section = elf_nextscn(elf, section))) {
		const char *name = name_of_section(elf, section, &header);

		if (strncmp(name, ".debug_", strlen(".debug_")) != 0 ||
		    !(header.sh_flags & SHF_COMPRESSED))
			continue;
		header.sh_type = SHT_NOBITS;
		if (is_needed(name + strlen(".debug_")) ? elf_compress(section, 0, 0) < 0 :
							  !gelf_update_shdr(section, &header))
			give_up();
	}
	return dwarf_begin_elf(elf, DWARF_C_READ, NULL);
}

static void add_stretch(struct reader *reader, struct stretch stretch)
{
	reader->stretches = grow(reader->stretches, reader->nr_stretches, sizeof(stretch));
	reader->stretches[reader->nr_stretches++] = stretch;
}

/* libdwfl has given each section an address. A name that two have says nothing. */
static void place_section(struct reader *reader, Elf *elf, const struct anchor *anchor)
{
	struct stretch stretch = { .start = anchor->address };
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	int found = 0;

	while ((section = elf_nextscn(elf, section))) {
		if (!strcmp(name_of_section(elf, section, &header), anchor->name) &&
		    header.sh_flags & SHF_EXECINSTR) {
			stretch.bytes = header.sh_size;
			stretch.in_file = header.sh_addr;
			found++;
		}
	}
	if (found == 1)
		add_stretch(reader, stretch);
}

static Dwarf *open_module(struct reader *reader, const struct debug_input *input)
{
	Dwfl *dwfl = dwfl_begin(&source_offline);
	Dwfl_Module *module = dwfl_report_offline(dwfl, "", "", input->fd);
	Dwarf_Addr bias;
	Dwarf *dwarf;

	if (!module || dwfl_report_end(dwfl, NULL, NULL))
		return NULL;
	dwarf = dwfl_module_getdwarf(module, &bias);
	for (size_t i = 0; dwarf && i < input->nr_anchors; i++)
		place_section(reader, dwarf_getelf(dwarf), &input->anchors[i]);
	return dwarf;
}

static uint64_t value_of_symbol(Elf *elf, const char *name)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	GElf_Sym symbol;

	while ((section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header)) {
		Elf_Data *table = header.sh_type == SHT_SYMTAB ? elf_getdata(section, NULL) : NULL;

		for (int i = 0; gelf_getsym(table, i, &symbol); i++) {
			if (!strcmp(elf_strptr(elf, header.sh_link, symbol.st_name) ?: "", name))
				return symbol.st_value;
		}
	}
	give_up();
}

static Dwarf *open_input(struct reader *reader, const struct debug_input *input)
{
	Elf *elf = elf_begin(input->fd, ELF_C_READ_MMAP, NULL);
	struct stretch all = { 0, UINT64_MAX, 0 };
	GElf_Ehdr header;

	if (!gelf_getehdr(elf, &header))
		return NULL;
	if (header.e_type == ET_REL)
		return open_module(reader, input);
	if (input->nr_anchors)
		all.in_file = value_of_symbol(elf, input->anchors->name) - input->anchors->address;
	add_stretch(reader, all);
	return open_dwarf(elf);
}

static bool is_name_of(const void *item, const void *entry)
{
	return ((const struct known_name *)item)->entry == entry;
}

static const char *name_of(struct reader *reader, Dwarf_Die *call)
{
	uint64_t hash = hash_word(0, (uintptr_t)call->addr);
	struct known_name *known = hash_find(&reader->names, hash, call->addr, is_name_of);
	char name[MAX_NAME_BYTES], *symbol;

	if (known)
		return known->text;
	symbol = source_name(call);
	demangle_unguarded(symbol && *symbol ? symbol : "[unknown]", name);
	free(symbol);
	known = xcalloc(1, sizeof(*known));
	*known = (struct known_name) { call->addr, xstrdup(name) };
	hash_add(&reader->names, hash, known);
	return known->text;
}

static void put_file(FILE *out, const struct source_line *line)
{
	const char *file = line->file ?: "", *directory = line->directory ?: "";
	size_t len = strlen(directory);

	/* A relative directory, as in Debian's packages, may be in the file's name already. */
	if (len && *file && *file != '/' &&
	    (strncmp(file, directory, len) != 0 || file[len] != '/'))
		fprintf(out, "%.*s/", PATH_MAX, directory);
	fprintf(out, "%.*s%c", PATH_MAX, file, 0);
}

static void put_answer(struct reader *reader, uint64_t address)
{
	struct source_line lines[MAX_SOURCE_LINES];
	size_t count = 0;

	for (size_t i = 0; i < reader->nr_stretches && !count; i++) {
		const struct stretch *stretch = &reader->stretches[i];

		if (address - stretch->start < stretch->bytes)
			count = source_lines(reader->source,
					     address - stretch->start + stretch->in_file, lines);
	}
	fputc((int)count, reader->out);
	for (size_t i = 0; i < count; i++) {
		const char *name = i + 1 < count ? name_of(reader, &lines[i].function) : "";

		fprintf(reader->out, "%s%c", name, 0);
		put_file(reader->out, &lines[i]);
		fprintf(reader->out, "%u%c", lines[i].line, 0);
	}
}

pid_t debug_reader_start(const struct debug_input *input, const uint64_t *addresses, size_t count,
			 int out, size_t bytes)
{
	struct reader reader = {};
	Dwarf *dwarf, *shared;
	pid_t child = fork();

	if (child)
		return child;
	/* For die(), and for libdw, which exits when it is out of memory. The last comes first. */
	atexit(give_up);
	confine(input, out, bytes);
	reader.out = fdopen(out, "w");
	dwarf = open_input(&reader, input);
	if (!reader.out || !dwarf)
		give_up();
	if (input->shared_fd >= 0) {
		shared = open_dwarf(elf_begin(input->shared_fd, ELF_C_READ_MMAP, NULL));
		if (!shared)
			give_up();
		dwarf_setalt(dwarf, shared);
	}
	reader.source = source_open(dwarf);
	for (size_t i = 0; i < count && !ferror(reader.out); i++)
		put_answer(&reader, addresses[i]);
	/* Nothing may follow a part that was lost. */
	_exit(ferror(reader.out) || fflush(reader.out) ? EXIT_ERROR : EXIT_FINE);
}
