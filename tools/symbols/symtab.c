// SPDX-License-Identifier: GPL-2.0
/* Reads an ELF file's function symbols into a table sorted by address. */
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "bounds.h"
#include "lib/alloc.h"
#include "lib/clock.h"
#include "lib/lookup.h"
#include "symtab.h"

/* Call frame information is a program. One that often runs this long is not asked again. */
#define SLOW_CFI_NS	(250 * NSEC_PER_MSEC)
#define MAX_SLOW_CFI	4
#define MAX_SEGMENTS	16

struct symbol {
	uint64_t address;
	const char *name;
	uint32_t bytes;
	uint8_t rank;
	bool sized;
};

struct symtab {
	struct elf_file code, debug;
	GElf_Phdr segments[MAX_SEGMENTS];
	size_t nr_segments;
	Dwarf_CFI *cfi;
	unsigned int slow_cfi;
	struct bounds *bounds;
	struct symbol *symbols;
	size_t count;
};

/* Which of several names for one function people know it by: the highest. */
static uint8_t rank_of(const GElf_Sym *symbol, const char *name)
{
	return (symbol->st_size ? 8 : 0) + (name[0] != '_' ? 4 : name[1] != '_' ? 2 : 0) +
	       (GELF_ST_BIND(symbol->st_info) != STB_LOCAL);
}

/* A symbol without a size, as from assembly code, reaches to the next or to its section's end. */
static uint64_t reach_of(Elf *elf, const GElf_Sym *symbol)
{
	GElf_Shdr section;

	if (symbol->st_size)
		return symbol->st_size;
	if (!gelf_getshdr(elf_getscn(elf, symbol->st_shndx), &section) ||
	    !(section.sh_flags & SHF_EXECINSTR) ||
	    symbol->st_value - section.sh_addr >= section.sh_size)
		return 0;
	return section.sh_addr + section.sh_size - symbol->st_value;
}

static bool is_code(const GElf_Sym *symbol, const char *name)
{
	unsigned int type = GELF_ST_TYPE(symbol->st_info);

	if (symbol->st_shndx == SHN_UNDEF || symbol->st_shndx == SHN_ABS || !*name)
		return false;
	/* A local label would cut its function in two. */
	return type == STT_FUNC || type == STT_GNU_IFUNC ||
	       (type == STT_NOTYPE && GELF_ST_BIND(symbol->st_info) == STB_GLOBAL);
}

/* The strings of the section with @index, if they end as they should. */
static Elf_Data *read_strings(Elf *elf, size_t index)
{
	Elf_Scn *section = elf_getscn(elf, index);
	GElf_Shdr header;
	Elf_Data *data;

	if (!gelf_getshdr(section, &header) || header.sh_type != SHT_STRTAB)
		return NULL;
	data = elf_getdata(section, NULL);
	return data && data->d_buf && data->d_size && !((char *)data->d_buf)[data->d_size - 1] ?
	       data : NULL;
}

static void read_table(struct symtab *symtab, Elf *elf, Elf_Data *table, const Elf_Data *strings)
{
	GElf_Sym symbol;

	for (int i = 0; gelf_getsym(table, i, &symbol); i++) {
		const char *name = symbol.st_name < strings->d_size ?
				   (char *)strings->d_buf + symbol.st_name : "";
		uint64_t bytes = is_code(&symbol, name) ? reach_of(elf, &symbol) : 0;

		if (!bytes || bytes > UINT32_MAX)
			continue;
		symtab->symbols = grow(symtab->symbols, symtab->count, sizeof(struct symbol));
		symtab->symbols[symtab->count++] = (struct symbol) {
			symbol.st_value, name, bytes, rank_of(&symbol, name), symbol.st_size
		};
	}
}

static void read_symbols(struct symtab *symtab, Elf *elf, unsigned int type)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;

	while (!symtab->count && (section = elf_nextscn(elf, section)) &&
	       gelf_getshdr(section, &header)) {
		Elf_Data *strings;

		if (header.sh_type != type)
			continue;
		strings = read_strings(elf, header.sh_link);
		if (strings)
			read_table(symtab, elf, elf_getdata(section, NULL), strings);
	}
}

/* Of the names for one address, the best comes first. */
static int compare_symbols(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	if (a->address != b->address)
		return a->address < b->address ? -1 : 1;
	return b->rank - a->rank ?: (int)strnlen(a->name, 256) - (int)strnlen(b->name, 256) ?:
	       strncmp(a->name, b->name, 256);
}

/* Drops aliases, and what lies inside a function and would hide the rest of it. */
static void sort_symbols(struct symtab *symtab)
{
	size_t kept = 1;

	if (!symtab->count)
		return;
	qsort(symtab->symbols, symtab->count, sizeof(struct symbol), compare_symbols);
	for (size_t i = 1; i < symtab->count; i++) {
		const struct symbol *last = &symtab->symbols[kept - 1], *next = &symtab->symbols[i];
		uint64_t distance = next->address - last->address;

		if (distance && (!last->sized || distance >= last->bytes))
			symtab->symbols[kept++] = *next;
	}
	symtab->count = kept;
}

static void read_segments(struct symtab *symtab)
{
	GElf_Phdr segment;

	for (int i = 0; symtab->nr_segments < MAX_SEGMENTS &&
	     gelf_getphdr(symtab->code.elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD && segment.p_flags & PF_X)
			symtab->segments[symtab->nr_segments++] = segment;
	}
}

struct symtab *symtab_load(const struct elf_file *code, const struct elf_file *debug)
{
	struct symtab *symtab = xcalloc(1, sizeof(*symtab));
	GElf_Ehdr header;

	symtab->code = *code;
	symtab->debug = *debug;
	read_segments(symtab);
	read_symbols(symtab, debug->elf, SHT_SYMTAB);
	read_symbols(symtab, code->elf, SHT_SYMTAB);
	read_symbols(symtab, code->elf, SHT_DYNSYM);
	sort_symbols(symtab);
	if (code->eh_frame && gelf_getehdr(code->elf, &header) && header.e_machine == CFI_MACHINE &&
	    header.e_ident[EI_CLASS] == ELFCLASS64)
		symtab->cfi = dwarf_getcfi_elf(code->elf);
	/* For bounds_read(), which few files need. */
	elf_rawdata(code->eh_frame, NULL);
	elf_cntl(code->elf, ELF_C_FDDONE);
	elf_cntl(debug->elf, ELF_C_FDDONE);
	return symtab;
}

void symtab_free(struct symtab *symtab)
{
	if (!symtab)
		return;
	if (symtab->cfi)
		dwarf_cfi_end(symtab->cfi);
	bounds_free(symtab->bounds);
	elf_file_close(&symtab->code);
	elf_file_close(&symtab->debug);
	free(symtab->symbols);
	free(symtab);
}

bool symtab_address(const struct symtab *symtab, uint64_t offset, uint64_t *address)
{
	for (size_t i = 0; i < symtab->nr_segments; i++) {
		const GElf_Phdr *segment = &symtab->segments[i];

		*address = offset - segment->p_offset + segment->p_vaddr;
		if (offset - segment->p_offset < segment->p_filesz)
			return true;
	}
	return false;
}

const char *symtab_name(const struct symtab *symtab, uint64_t offset)
{
	const struct symbol *symbol;
	uint64_t address;
	size_t before;

	if (!symtab_address(symtab, offset, &address))
		return NULL;
	before = count_up_to(symtab->symbols, symtab->count, sizeof(*symbol), address);
	symbol = before ? &symtab->symbols[before - 1] : NULL;
	return symbol && address - symbol->address < symbol->bytes ? symbol->name : NULL;
}

uint64_t symtab_function_start(struct symtab *symtab, uint64_t offset)
{
	uint64_t address, distance;

	if (!symtab_address(symtab, offset, &address))
		return offset;
	if (!symtab->bounds)
		symtab->bounds = bounds_read(symtab->code.elf, symtab->code.eh_frame);
	distance = address - bounds_start(symtab->bounds, address);
	return distance <= offset ? offset - distance : offset;
}

bool symtab_has_cfi(const struct symtab *symtab)
{
	return symtab && symtab->cfi && symtab->slow_cfi < MAX_SLOW_CFI;
}

struct rule *symtab_rule(struct symtab *symtab, uint64_t offset)
{
	uint64_t address, start_ns;
	struct rule *rule;

	if (!symtab_has_cfi(symtab) || !symtab_address(symtab, offset, &address))
		return NULL;
	start_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
	rule = cfi_rule(symtab->cfi, address);
	symtab->slow_cfi += clock_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns > SLOW_CFI_NS;
	return rule;
}
