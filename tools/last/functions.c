// SPDX-License-Identifier: GPL-2.0
/* Tables of functions, from /proc/kallsyms or from a module's file. */
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "functions.h"
#include "lib/alloc.h"
#include "lib/kallsyms.h"
#include "lib/lookup.h"
#include "lib/text.h"
#include "module/kmod.h"

#define NOT_CODE UINT64_MAX

/* @at is the index of the latest symbol's module. The kernel's code is from @start to @end. */
struct search {
	struct functions *tables;
	const struct nw_flight_module *const *modules;
	size_t count, at;
	uint64_t start, end;
};

static void add(struct functions *functions, const char *name, uint64_t offset, uint64_t bytes)
{
	functions->list = grow(functions->list, functions->count, sizeof(*functions->list));
	functions->list[functions->count++] = (struct function_at) {
		offset + OFFSET_ZERO, bytes, escape(name, " ")
	};
}

/* Of the names for one address, the one with the fewest underscores comes last, and is found. */
static int compare_functions(const void *left, const void *right)
{
	const struct function_at *a = left, *b = right;

	if (a->start != b->start)
		return a->start < b->start ? -1 : 1;
	return (int)strspn(b->name, "_") - (int)strspn(a->name, "_") ?: strcmp(b->name, a->name);
}

static void sort(struct functions *functions)
{
	if (functions->count)
		qsort(functions->list, functions->count, sizeof(*functions->list),
		      compare_functions);
}

static bool is_in(const struct kallsym *symbol, const struct nw_flight_module *module)
{
	if (!module->bytes || !symbol->module)
		return !module->bytes && !symbol->module;
	return module->went_ns == UINT64_MAX && symbol->address - module->start < module->bytes &&
	       !strncmp(symbol->module, module->name, sizeof(module->name));
}

static void add_kallsym(void *arg, const struct kallsym *symbol)
{
	struct search *search = arg;

	if (!symbol->module && !strcmp(symbol->name, "_stext"))
		search->start = symbol->address;
	if (!symbol->module && !strcmp(symbol->name, "_etext"))
		search->end = symbol->address;
	/* arm64 has mapping symbols. */
	if (!symbol->is_code || strchr("$.", *symbol->name) ||
	    (!symbol->module && (!search->start || search->end)))
		return;
	for (size_t tried = 0; tried < search->count; tried++) {
		const struct nw_flight_module *module = search->modules[search->at];

		if (is_in(symbol, module)) {
			add(&search->tables[search->at], symbol->name,
			    symbol->address - module->start, 0);
			return;
		}
		search->at = (search->at + 1) % search->count;
	}
}

void functions_of_running(struct functions *tables, const struct nw_flight_module *const *modules,
			  size_t count)
{
	struct search search = { tables, modules, .count = count };

	kallsyms_each(add_kallsym, &search);
	for (size_t i = 0; i < count; i++) {
		uint64_t end = (modules[i]->bytes ?: search.end - modules[i]->start) + OFFSET_ZERO;

		sort(&tables[i]);
		for (size_t j = tables[i].count; j--;) {
			tables[i].list[j].bytes = end - tables[i].list[j].start;
			end = tables[i].list[j].start;
		}
	}
}

/* Where the kernel's loader puts each section, or NOT_CODE. The hash tells if it really does. */
static uint64_t *lay_out(Elf *elf, size_t count, Elf_Scn **symbols)
{
	uint64_t *offsets = xcalloc(count, sizeof(*offsets)), end = 0;
	size_t strings = 0;

	elf_getshdrstrndx(elf, &strings);
	for (size_t i = 0; i < count; i++) {
		GElf_Shdr header = {};
		const char *name;

		gelf_getshdr(elf_getscn(elf, i), &header);
		name = elf_strptr(elf, strings, header.sh_name) ?: "";
		if (header.sh_type == SHT_SYMTAB)
			*symbols = elf_getscn(elf, i);
		offsets[i] = NOT_CODE;
		if (!(header.sh_flags & SHF_EXECINSTR) || !strncmp(name, ".init", strlen(".init")))
			continue;
		if (header.sh_addralign)
			end += -end % header.sh_addralign;
		offsets[i] = end;
		end += header.sh_size;
	}
	return offsets;
}

/* Returns the build. */
static uint64_t read_symbols(struct functions *functions, Elf *elf, size_t nr_sections)
{
	Elf_Scn *section = NULL;
	uint64_t *offsets = lay_out(elf, nr_sections, &section), build = 0;
	Elf_Data *data = elf_getdata(section, NULL);
	GElf_Shdr header = {};
	GElf_Sym symbol;

	gelf_getshdr(section, &header);
	for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
		const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
		uint64_t offset;

		if (!name || GELF_ST_TYPE(symbol.st_info) != STT_FUNC || !symbol.st_size ||
		    symbol.st_shndx >= nr_sections || offsets[symbol.st_shndx] == NOT_CODE)
			continue;
		offset = offsets[symbol.st_shndx] + symbol.st_value;
		build += nw_flight_function_hash(name, offset, symbol.st_size);
		add(functions, name, offset, symbol.st_size);
	}
	free(offsets);
	return build;
}

void functions_of_file(struct functions *functions, const char *module, uint64_t build)
{
	char *path = module_file(module);
	int fd = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
	size_t nr_sections;
	Elf *elf;

	free(path);
	if (fd < 0)
		return;
	elf_version(EV_CURRENT);
	/* This one also takes a file that is compressed. */
	elf = dwelf_elf_begin(fd);
	if (elf && !elf_getshdrnum(elf, &nr_sections) &&
	    read_symbols(functions, elf, nr_sections) != build)
		functions_free(functions);
	sort(functions);
	elf_end(elf);
	close(fd);
}

const struct function_at *functions_find(const struct functions *functions, uint64_t offset)
{
	uint64_t at = offset + OFFSET_ZERO;
	size_t count = count_up_to(functions->list, functions->count, sizeof(*functions->list), at);
	const struct function_at *function = count ? &functions->list[count - 1] : NULL;

	return function && at - function->start < function->bytes ? function : NULL;
}

void functions_free(struct functions *functions)
{
	for (size_t i = 0; i < functions->count; i++)
		free(functions->list[i].name);
	free(functions->list);
	*functions = (struct functions) {};
}
