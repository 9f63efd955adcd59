// SPDX-License-Identifier: GPL-2.0
/*
 * Finds an address's unit, function and inlined calls with libdw.
 *
 * libdw's own search needs .debug_aranges, which clang leaves out, and goes through a whole unit
 * for each address. So the units are indexed here, and the functions of each when it is first met.
 */
#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

#include "lib/alloc.h"
#include "lib/lookup.h"
#include "source.h"

/* A damaged file can nest its entries without end, or make them refer to each other. */
#define MAX_NESTING	512
#define MAX_REFERENCES	16

struct index {
	struct range {
		Dwarf_Addr start, end;
		Dwarf_Die die;
		size_t unit;
	} *ranges;
	size_t count;
};

/* @functions has an index for each unit, which is NULL until it is needed. */
struct source {
	struct index units;
	struct index **functions;
	size_t nr_units;
};

static int find_no_debuginfo(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
			     const char *file, const char *link, GElf_Word crc, char **path)
{
	return -1;
}

const Dwfl_Callbacks source_offline = {
	.find_debuginfo = find_no_debuginfo,
	.section_address = dwfl_offline_section_address,
};

static void add_ranges(struct index *index, Dwarf_Die *die, size_t unit)
{
	struct range range = { .die = *die, .unit = unit };
	ptrdiff_t next = 0;
	Dwarf_Addr base;

	while ((next = dwarf_ranges(die, next, &base, &range.start, &range.end)) > 0) {
		/* Code that the linker has thrown away is said to be at zero. */
		if (!range.start || range.end <= range.start)
			continue;
		index->ranges = grow(index->ranges, index->count, sizeof(range));
		index->ranges[index->count++] = range;
	}
}

static int compare_ranges(const void *left, const void *right)
{
	const struct range *a = left, *b = right;

	if (a->start != b->start)
		return a->start < b->start ? -1 : 1;
	/* Of those for the same code, the file's first is found: it is the one that was linked. */
	return (a->die.addr < b->die.addr) - (a->die.addr > b->die.addr);
}

static void sort_ranges(struct index *index)
{
	if (index->count)
		qsort(index->ranges, index->count, sizeof(*index->ranges), compare_ranges);
}

static struct range *find_range(const struct index *index, Dwarf_Addr address)
{
	size_t before = count_up_to(index->ranges, index->count, sizeof(*index->ranges), address);
	struct range *range = before ? &index->ranges[before - 1] : NULL;

	return range && address < range->end ? range : NULL;
}

struct source *source_open(Dwarf *dwarf)
{
	struct source *source = xcalloc(1, sizeof(*source));
	Dwarf_CU *unit = NULL;
	Dwarf_Die die;

	while (!dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &die, NULL)) {
		if (die.addr)
			add_ranges(&source->units, &die, source->nr_units++);
	}
	sort_ranges(&source->units);
	source->functions = xcalloc(source->nr_units, sizeof(void *));
	return source;
}

void source_close(struct source *source)
{
	for (size_t i = 0; i < source->nr_units; i++) {
		if (source->functions[i])
			free(source->functions[i]->ranges);
		free(source->functions[i]);
	}
	free(source->functions);
	free(source->units.ranges);
	free(source);
}

/* They can be in namespaces, in types, and in other functions. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static void add_functions(struct index *index, Dwarf_Die *parent, int nesting)
{
	Dwarf_Die die;

	for (int end = dwarf_child(parent, &die); !end; end = dwarf_siblingof(&die, &die)) {
		if (dwarf_tag(&die) == DW_TAG_subprogram)
			add_ranges(index, &die, 0);
		if (nesting < MAX_NESTING)
			add_functions(index, &die, nesting + 1);
	}
}

static struct range *find_function(struct source *source, struct range *unit, Dwarf_Addr address)
{
	struct index **index = &source->functions[unit->unit];

	if (!*index) {
		*index = xcalloc(1, sizeof(**index));
		add_functions(*index, &unit->die, 0);
		sort_ranges(*index);
	}
	return find_range(*index, address);
}

/* The call at @address that was inlined straight into @scope. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static bool find_call(Dwarf_Die *scope, Dwarf_Addr address, Dwarf_Die *call, int nesting)
{
	Dwarf_Die die;

	for (int end = dwarf_child(scope, &die); !end; end = dwarf_siblingof(&die, &die)) {
		int tag = dwarf_tag(&die);

		if (tag == DW_TAG_inlined_subroutine && dwarf_haspc(&die, address) > 0) {
			*call = die;
			return true;
		}
		/* A block's own ranges may be missing, or leave out some of what is in it. */
		if ((tag == DW_TAG_lexical_block || tag == DW_TAG_try_block ||
		     tag == DW_TAG_catch_block) && nesting < MAX_NESTING &&
		    find_call(&die, address, call, nesting + 1))
			return true;
	}
	return false;
}

static void set_line_of_call(struct source_line *line, Dwarf_Die *unit, Dwarf_Die *call)
{
	Dwarf_Word file, number;
	Dwarf_Attribute attr;
	Dwarf_Files *files;

	if (dwarf_formudata(dwarf_attr(call, DW_AT_call_file, &attr), &file) ||
	    dwarf_formudata(dwarf_attr(call, DW_AT_call_line, &attr), &number) ||
	    dwarf_getsrcfiles(unit, &files, NULL))
		return;
	line->file = dwarf_filesrc(files, file, NULL, NULL);
	line->line = number;
}

static void set_line_of_address(struct source_line *line, Dwarf_Die *unit, Dwarf_Addr address)
{
	Dwarf_Line *row = dwarf_getsrc_die(unit, address);
	int number;

	if (dwarf_lineno(row, &number))
		return;
	line->file = dwarf_linesrc(row, NULL, NULL);
	line->line = number;
}

size_t source_lines(struct source *source, Dwarf_Addr address,
		    struct source_line lines[MAX_SOURCE_LINES])
{
	struct range *unit = find_range(&source->units, address), *function;
	struct source_line *end = lines + MAX_SOURCE_LINES, *line = end - 1;
	Dwarf_Attribute attr;
	Dwarf_Die call;

	if (!unit)
		return 0;
	*line = (struct source_line) {
		.directory = dwarf_formstring(dwarf_attr(&unit->die, DW_AT_comp_dir, &attr))
	};
	/* Assembly code can have lines, and no function. */
	function = find_function(source, unit, address);
	if (function)
		line->function = function->die;
	while (function && find_call(&line->function, address, &call, 0)) {
		set_line_of_call(line, &unit->die, &call);
		if (line == lines)
			return MAX_SOURCE_LINES;
		line--;
		*line = (struct source_line) { .function = call, .directory = line[1].directory };
	}
	set_line_of_address(line, &unit->die, address);
	memmove(lines, line, (end - line) * sizeof(*line));
	return end - line;
}

/* The entry that stands where @die was declared. */
static Dwarf_Die declaration_of(Dwarf_Die die)
{
	Dwarf_Attribute attr;
	Dwarf_Die next;

	for (int i = 0; i < MAX_REFERENCES; i++) {
		if (!dwarf_formref_die(dwarf_attr(&die, DW_AT_abstract_origin, &attr) ?:
				       dwarf_attr(&die, DW_AT_specification, &attr), &next))
			break;
		die = next;
	}
	return die;
}

/* Moves from @scope to its child that is @inner, or holds it. Entries lie in that order. */
static bool step_towards(Dwarf_Die *scope, const Dwarf_Die *inner)
{
	Dwarf_Die die, parent = *scope;

	for (int end = dwarf_child(&parent, &die); !end; end = dwarf_siblingof(&die, &die)) {
		if (die.addr > inner->addr)
			break;
		*scope = die;
	}
	return scope->addr != parent.addr;
}

/* What it adds to the names inside it, or NULL. */
static const char *name_of_scope(Dwarf_Die *scope)
{
	switch (dwarf_tag(scope)) {
	case DW_TAG_namespace:
		return dwarf_diename(scope) ?: "(anonymous namespace)";
	case DW_TAG_class_type:
	case DW_TAG_structure_type:
	case DW_TAG_union_type:
		return dwarf_diename(scope) ?: "{unnamed type}";
	case DW_TAG_subprogram:
		return dwarf_diename(scope);
	default:
		return NULL;
	}
}

/* gcc gives no symbol for what is local to a C++ file, such as a lambda. */
static char *name_with_scopes(Dwarf_Die *function, const char *name)
{
	Dwarf_Die inner = declaration_of(*function), scope = {};
	char *scopes = xstrdup(""), *longer;
	int language;

	language = dwarf_srclang(dwarf_diecu(&inner, &scope, NULL, NULL));
	if (language == DW_LANG_C89 || language == DW_LANG_C99 || language == DW_LANG_C11)
		scope = inner;
	while (scope.addr && scope.addr != inner.addr && step_towards(&scope, &inner)) {
		const char *part = scope.addr != inner.addr ? name_of_scope(&scope) : NULL;

		if (!part)
			continue;
		longer = xasprintf("%s%s::", scopes, part);
		free(scopes);
		scopes = longer;
	}
	longer = xasprintf("%s%s", scopes, name);
	free(scopes);
	return longer;
}

static const char *text_of(Dwarf_Die *die, unsigned int attribute)
{
	Dwarf_Attribute attr;

	return dwarf_formstring(dwarf_attr_integrate(die, attribute, &attr));
}

char *source_name(Dwarf_Die *function)
{
	const char *symbol = text_of(function, DW_AT_linkage_name) ?:
			     text_of(function, DW_AT_MIPS_linkage_name);
	const char *name = text_of(function, DW_AT_name);

	if (symbol)
		return xstrdup(symbol);
	return name ? name_with_scopes(function, name) : NULL;
}
