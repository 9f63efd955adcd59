// SPDX-License-Identifier: GPL-2.0
/*
 * Looks up source lines with libdw.
 *
 * A log has no usable addresses, so a frame is found by its name. Its size tells apart
 * static functions of one name, and shows whether the file is the same build at all.
 */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "debuginfo.h"
#include "lib/alloc.h"
#include "lib/message.h"
#include "symbols/source.h"

/* An offset that has been looked up. */
struct line {
	unsigned int offset;
	char *text;
};

/**
 * struct symbol - a function in an image
 * @name: libdw's memory
 * @address: where it starts
 * @size: as the compiler gave it
 * @room: up to the next symbol, which is the size that the kernel prints; 0 for a section's last
 * @section: which it is in
 * @lines: those asked for so far
 * @nr_lines: of @lines
 */
struct symbol {
	const char *name;
	Dwarf_Addr address, size, room;
	GElf_Word section;
	struct line *lines;
	size_t nr_lines;
};

struct image {
	const char *path;
	char *module;
	Dwfl *dwfl;
	Dwfl_Module *code;
	struct source *source;
	Dwarf_Addr bias;
	struct symbol *symbols;
	size_t count;
	bool complained;
};

static int by_address(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	return (a->address > b->address) - (a->address < b->address);
}

static int by_name(const void *left, const void *right)
{
	return strcmp(((const struct symbol *)left)->name, ((const struct symbol *)right)->name);
}

static void read_symbols(struct image *image)
{
	int total = dwfl_module_getsymtab(image->code);
	struct symbol *symbols;

	if (total <= 0)
		die("%s has no symbol table", image->path);
	symbols = xcalloc(total, sizeof(*symbols));
	for (int i = 0; i < total; i++) {
		struct symbol *symbol = &symbols[image->count];
		GElf_Sym sym;

		symbol->name = dwfl_module_getsym_info(image->code, i, &sym, &symbol->address,
						       &symbol->section, NULL, NULL);
		/* kallsyms leaves out arm64's mapping symbols and local labels. */
		if (!symbol->name || strchr("$.", *symbol->name) || symbol->section == SHN_UNDEF ||
		    (GELF_ST_TYPE(sym.st_info) != STT_FUNC &&
		     GELF_ST_TYPE(sym.st_info) != STT_NOTYPE))
			continue;
		symbol->size = sym.st_size;
		image->count++;
	}
	qsort(symbols, image->count, sizeof(*symbols), by_address);
	for (size_t i = image->count; i-- > 1;) {
		struct symbol *symbol = &symbols[i - 1], *next = &symbols[i];

		if (symbol->section == next->section)
			symbol->room = next->address - symbol->address ?: next->room;
	}
	qsort(symbols, image->count, sizeof(*symbols), by_name);
	image->symbols = symbols;
}

/* "dir/acme-net.ko.debug" is acme_net. */
static char *module_name(const char *path)
{
	char *name = xstrdup(basename(path));

	name[strcspn(name, ".")] = '\0';
	for (char *dash = name; (dash = strchr(dash, '-'));)
		*dash = '_';
	return name;
}

void debuginfo_add(struct debuginfo *debuginfo, const char *path, bool is_module)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	struct image *image;
	Dwarf *dwarf;
	char byte;

	if (fd < 0 || pread(fd, &byte, 1, 0) < 0)
		die("cannot read %s: %m", path);
	debuginfo->images = grow(debuginfo->images, debuginfo->count, sizeof(*image));
	image = &debuginfo->images[debuginfo->count++];
	*image = (struct image) { .path = path, .dwfl = dwfl_begin(&source_offline) };
	image->module = is_module ? module_name(path) : xstrdup("");
	if (!image->dwfl)
		die("cannot read %s: %s", path, dwfl_errmsg(-1));
	image->code = dwfl_report_offline(image->dwfl, path, path, fd);
	if (!image->code)
		die("%s is not an ELF file; give the %s from the kernel's build or debug package",
		    path, is_module ? ".ko file" : "vmlinux");
	dwfl_report_end(image->dwfl, NULL, NULL);
	dwarf = dwfl_module_getdwarf(image->code, &image->bias);
	if (!dwarf)
		die("%s has no debug information; use the one from the kernel's debug package, or build with CONFIG_DEBUG_INFO",
		    path);
	image->source = source_open(dwarf);
	read_symbols(image);
}

static bool size_fits(const struct symbol *symbol, unsigned int size)
{
	return size == symbol->room || size == symbol->size ||
	       (!symbol->room && size > symbol->size);
}

/* Returns the one symbol that fits @frame. *@fits says how many do, or -1 if none has its name. */
static struct symbol *find_symbol(const struct image *image, const struct frame *frame, int *fits)
{
	struct symbol key = { .name = frame->name }, *found = NULL, *symbol;

	symbol = bsearch(&key, image->symbols, image->count, sizeof(key), by_name);
	*fits = symbol ? 0 : -1;
	if (!symbol)
		return NULL;
	while (symbol > image->symbols && !by_name(symbol - 1, &key))
		symbol--;
	for (; symbol < image->symbols + image->count && !by_name(symbol, &key); symbol++) {
		if (size_fits(symbol, frame->size)) {
			found = symbol;
			++*fits;
		}
	}
	return *fits == 1 ? found : NULL;
}

/* The line of the frame's own function, and if the code was inlined there, the innermost. */
static char *describe(const struct image *image, Dwarf_Addr address)
{
	struct source_line lines[MAX_SOURCE_LINES];
	size_t count = source_lines(image->source, address - image->bias, lines);

	if (!count || !lines->file)
		return NULL;
	if (count == 1 || !lines[count - 1].file)
		return xasprintf("%s:%u", lines->file, lines->line);
	return xasprintf("%s:%u, inlining %s:%u", lines[count - 1].file, lines[count - 1].line,
			 lines->file, lines->line);
}

static const char *find_line(const struct image *image, struct symbol *symbol,
			     const struct frame *frame)
{
	/* A return address may already belong to the line after the call. */
	unsigned int offset = frame->offset - (!frame->exact && frame->offset);
	struct line *line;

	if (offset >= frame->size)
		return NULL;
	for (size_t i = 0; i < symbol->nr_lines; i++) {
		if (symbol->lines[i].offset == offset)
			return symbol->lines[i].text;
	}
	symbol->lines = grow(symbol->lines, symbol->nr_lines, sizeof(*line));
	line = &symbol->lines[symbol->nr_lines++];
	*line = (struct line) { offset, describe(image, symbol->address + offset) };
	return line->text;
}

static bool is_in(const struct image *image, const struct frame *frame)
{
	return frame->size && !strcmp(frame->module, image->module);
}

/* One name that is missing may be a damaged line. One size that differs is another build. */
static bool image_fits(struct image *image, const struct stack *stack)
{
	const struct frame *missing = NULL, *differs = NULL;
	bool found = false;

	for (size_t i = 0; i < stack->count && !differs; i++) {
		int fits;

		if (!is_in(image, &stack->frames[i]))
			continue;
		find_symbol(image, &stack->frames[i], &fits);
		found |= fits > 0;
		if (fits < 0)
			missing = &stack->frames[i];
		else if (!fits)
			differs = &stack->frames[i];
	}
	if (!differs && (found || !missing))
		return true;
	if (!image->complained && differs)
		note("%s does not match the log: its %s is not 0x%x bytes long; give the file of the very build that wrote the log",
		     image->path, differs->name, differs->size);
	else if (!image->complained)
		note("%s does not match the log: it has no %s; give the file of the very build that wrote the log",
		     image->path, missing->name);
	image->complained = true;
	return false;
}

const char **debuginfo_lines(struct debuginfo *debuginfo, const struct stack *stack)
{
	const char **lines = xcalloc(stack->count, sizeof(*lines));

	for (size_t n = 0; n < debuginfo->count; n++) {
		struct image *image = &debuginfo->images[n];

		if (!image_fits(image, stack)) {
			debuginfo->mismatch = true;
			continue;
		}
		for (size_t i = 0; i < stack->count; i++) {
			const struct frame *frame = &stack->frames[i];
			struct symbol *symbol;
			int fits;

			symbol = is_in(image, frame) ? find_symbol(image, frame, &fits) : NULL;
			if (symbol)
				lines[i] = find_line(image, symbol, frame);
		}
	}
	return lines;
}

void debuginfo_free(struct debuginfo *debuginfo)
{
	for (size_t n = 0; n < debuginfo->count; n++) {
		struct image *image = &debuginfo->images[n];

		for (size_t i = 0; i < image->count; i++) {
			for (size_t j = 0; j < image->symbols[i].nr_lines; j++)
				free(image->symbols[i].lines[j].text);
			free(image->symbols[i].lines);
		}
		free(image->symbols);
		free(image->module);
		source_close(image->source);
		dwfl_end(image->dwfl);
	}
	free(debuginfo->images);
}
