// SPDX-License-Identifier: GPL-2.0
/* Lists the range of each entry in .eh_frame. libdw finds the entries, but keeps that to itself. */
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <stdlib.h>
#include <string.h>

#include "bounds.h"
#include "budget.h"
#include "lib/alloc.h"
#include "lib/lookup.h"

struct bounds {
	struct bound {
		uint64_t start, bytes;
	} *list;
	size_t count;
};

/* Half of the list can be unused. */
#define BYTES_EACH (2 * sizeof(struct bound))

/* @encoding is that of the common entry at @common, which most entries share with the last. */
struct table {
	const unsigned char *ident;
	Elf_Data *data;
	uint64_t address;
	Dwarf_Off common;
	uint8_t encoding;
};

/* Zero for those that no compiler uses for an address. */
static size_t width_of(const struct table *table, uint8_t encoding)
{
	switch (encoding & 0x07) {
	case DW_EH_PE_absptr:
		return table->ident[EI_CLASS] == ELFCLASS32 ? 4 : 8;
	case DW_EH_PE_udata4:
		return 4;
	case DW_EH_PE_udata8:
		return 8;
	default:
		return 0;
	}
}

/* How the entries under the common one at @offset give their addresses. */
static uint8_t encoding_of(const struct table *table, Dwarf_Off offset)
{
	Dwarf_CFI_Entry entry;
	const Dwarf_CIE *common = &entry.cie;
	size_t at = 0;

	if (dwarf_next_cfi(table->ident, table->data, true, offset, &offset, &entry) ||
	    !dwarf_cfi_cie_p(&entry))
		return DW_EH_PE_omit;
	if (!strchr(common->augmentation, 'R'))
		return DW_EH_PE_absptr;
	/* The data of each letter follows that of the one before. */
	for (const char *letter = common->augmentation; at < common->augmentation_data_size;
	     letter++) {
		if (*letter == 'R')
			return common->augmentation_data[at];
		if (*letter == 'P' && width_of(table, common->augmentation_data[at]))
			at += 1 + width_of(table, common->augmentation_data[at]);
		else if (*letter == 'L')
			at++;
		else if (!strchr("zSBG", *letter))
			break;
	}
	return DW_EH_PE_omit;
}

static uint64_t number_at(const uint8_t *bytes, size_t width, bool is_signed)
{
	uint64_t value = 0;

	memcpy(&value, bytes, width);
	return is_signed && width == 4 ? (uint64_t)(int32_t)value : value;
}

/* Empty if it cannot be told. */
static struct bound bound_of(struct table *table, const Dwarf_FDE *entry)
{
	struct bound bound = {};
	size_t width;

	if (entry->CIE_pointer != table->common)
		table->encoding = encoding_of(table, entry->CIE_pointer);
	table->common = entry->CIE_pointer;
	width = width_of(table, table->encoding);
	if (!width || table->encoding & 0xf0 & ~DW_EH_PE_pcrel ||
	    entry->end - entry->start < (ptrdiff_t)(2 * width))
		return bound;
	bound.start = number_at(entry->start, width, table->encoding & DW_EH_PE_signed);
	bound.bytes = number_at(entry->start + width, width, false);
	if (table->encoding & DW_EH_PE_pcrel)
		bound.start += table->address + (entry->start - (uint8_t *)table->data->d_buf);
	return bound;
}

static int compare_bounds(const void *left, const void *right)
{
	const struct bound *a = left, *b = right;

	return (a->start > b->start) - (a->start < b->start);
}

struct bounds *bounds_read(Elf *elf, Elf_Scn *eh_frame)
{
	struct bounds *bounds = xcalloc(1, sizeof(*bounds));
	struct table table = {
		.ident = (unsigned char *)elf_getident(elf, NULL),
		.data = elf_rawdata(eh_frame, NULL),
		.common = (Dwarf_Off)-1,
		.encoding = DW_EH_PE_omit,
	};
	Dwarf_CFI_Entry entry;
	Dwarf_Off offset = 0;
	GElf_Shdr header;

	if (!table.data || !table.data->d_buf || !gelf_getshdr(eh_frame, &header))
		return bounds;
	table.address = header.sh_addr;
	while (!dwarf_next_cfi(table.ident, table.data, true, offset, &offset, &entry)) {
		struct bound bound = dwarf_cfi_cie_p(&entry) ? (struct bound) {} :
							       bound_of(&table, &entry.fde);

		if (!bound.start || !bound.bytes)
			continue;
		if (!budget_take(BYTES_EACH))
			break;
		bounds->list = grow(bounds->list, bounds->count, sizeof(bound));
		bounds->list[bounds->count++] = bound;
	}
	if (bounds->count)
		qsort(bounds->list, bounds->count, sizeof(*bounds->list), compare_bounds);
	return bounds;
}

void bounds_free(struct bounds *bounds)
{
	if (!bounds)
		return;
	budget_return(bounds->count * BYTES_EACH);
	free(bounds->list);
	free(bounds);
}

uint64_t bounds_start(const struct bounds *bounds, uint64_t address)
{
	size_t before = count_up_to(bounds->list, bounds->count, sizeof(*bounds->list), address);
	const struct bound *bound = before ? &bounds->list[before - 1] : NULL;

	return bound && address - bound->start < bound->bytes ? bound->start : address;
}
