// SPDX-License-Identifier: GPL-2.0
/* Writes lines piece by piece: functions, stacks, lists of CPUs, and escaped text. */
#include <linux/string.h>

#include "text.h"
#include "watchdog/incident/symbol.h"

#define CPU_LIST_LEN	120
#define NO_ADDRESS	"0x0"

void nw_add(struct nw_text *text, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	text->len += vscnprintf(text->line + text->len, sizeof(text->line) - text->len, fmt, args);
	va_end(args);
}

void nw_end_line(struct nw_text *text)
{
	if (text->dropped || text->used + text->len + NW_LINE_COST > text->budget) {
		text->dropped++;
	} else {
		text->used += text->len + NW_LINE_COST;
		text->emit(text, text->line);
	}
	text->len = 0;
}

void nw_add_escaped(struct nw_text *text, const char *from, size_t max, const char *also)
{
	for (size_t i = 0; i < max && from[i]; i++) {
		unsigned char byte = from[i];

		if (byte < ' ' || byte > '~' || byte == '\\' || strchr(also, byte))
			nw_add(text, "\\x%02x", byte);
		else
			nw_add(text, "%c", byte);
	}
}

void nw_add_comm(struct nw_text *text, const char *comm)
{
	nw_add_escaped(text, comm, NW_COMM_LEN - 1, "");
}

void nw_name_function(const struct nw_text *text, struct nw_symbol *symbol, u64 address)
{
	nw_lookup(symbol, address);
	if (!symbol->size && text->hides_addresses)
		symbol->module_at = snprintf(symbol->text, sizeof(symbol->text), NO_ADDRESS);
}

void nw_add_function(struct nw_text *text, u64 address)
{
	struct nw_symbol symbol;

	nw_name_function(text, &symbol, address);
	nw_add(text, "%s", symbol.text);
}

static bool write_range(struct nw_text *text, const struct nw_cpu_list *list)
{
	if (text->len - list->start > CPU_LIST_LEN)
		return false;
	nw_add(text, "%s%u", text->len > list->start ? "," : "", list->first);
	if (list->last > list->first)
		nw_add(text, "%c%u", list->last == list->first + 1 ? ',' : '-', list->last);
	return true;
}

void nw_add_cpu(struct nw_text *text, struct nw_cpu_list *list, unsigned int cpu)
{
	if (!list->count) {
		nw_add(text, "cpus ");
		list->start = text->len;
		list->first = cpu;
	} else if (cpu != list->last + 1) {
		write_range(text, list);
		list->first = cpu;
	}
	list->last = cpu;
	list->count++;
}

void nw_end_cpus(struct nw_text *text, struct nw_cpu_list *list)
{
	if (list->count && !write_range(text, list))
		nw_add(text, " and more, %u in all", list->count);
}

bool nw_say_frames(struct nw_text *text, const u64 *frames, unsigned int nr_frames, size_t room)
{
	struct nw_walk walk = { frames, nr_frames };
	size_t start = text->used;

	while (nw_walk_next(&walk)) {
		if (text->used - start > room)
			return false;
		if (walk.next > 1 && nmiwatch_frame_kind(walk.frame) == NMIWATCH_FRAME_PC)
			nw_line(text, " </IRQ>");
		if (!walk.symbol.size && text->hides_addresses) {
			nw_line(text, " " NO_ADDRESS);
			continue;
		}
		nw_add(text, " ");
		nw_name_frame(text->line + text->len, sizeof(text->line) - text->len, walk.frame);
		text->len += strlen(text->line + text->len);
		nw_end_line(text);
	}
	return true;
}

void nw_say_stack(struct nw_text *text, const struct nw_stack *stack, size_t room)
{
	if (!nw_say_frames(text, stack->frames, stack->nr_frames, room) || stack->cut)
		nw_line(text, " (cut short)");
}
