// SPDX-License-Identifier: GPL-2.0
/* Parses a watchpoint's name, and looks its variable up in kallsyms. */
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <linux/hw_breakpoint.h>
#include <stdlib.h>
#include <string.h>

#include "lib/alloc.h"
#include "lib/kallsyms.h"
#include "lib/message.h"
#include "lib/suggest.h"
#include "watchpoint.h"

#define DEFAULT_BYTES 4

/**
 * struct search - what the kernel's symbols say of one name
 * @wanted: the name
 * @similar: is offered every variable, unless it is NULL
 * @count: how many variables have it
 * @address: of the last of them
 * @is_code: a function has it
 * @has_variables: the kernel lists its variables at all
 * @per_cpu_start: of the per-CPU variables' first values, which no CPU writes
 * @per_cpu_end: likewise
 */
struct search {
	const char *wanted;
	struct suggestions *similar;
	size_t count;
	uint64_t address;
	bool is_code, has_variables;
	uint64_t per_cpu_start, per_cpu_end;
};

static void check_symbol(void *arg, const struct kallsym *symbol)
{
	struct search *search = arg;

	search->has_variables |= !strcmp(symbol->name, "init_task");
	if (!strcmp(symbol->name, "__per_cpu_start"))
		search->per_cpu_start = symbol->address;
	if (!strcmp(symbol->name, "__per_cpu_end"))
		search->per_cpu_end = symbol->address;
	if (search->similar && !symbol->is_code)
		suggest_consider(search->similar, symbol->name, symbol->name);
	if (strcmp(symbol->name, search->wanted) != 0)
		return;
	if (symbol->is_code) {
		search->is_code = true;
	} else {
		search->count++;
		search->address = symbol->address;
	}
}

static struct search search_symbols(const char *wanted, struct suggestions *similar)
{
	struct search search = { .wanted = wanted, .similar = similar };

	if (!kallsyms_each(check_symbol, &search))
		die("cannot look for '%s' in " KALLSYMS ": %m", wanted);
	return search;
}

static uint64_t address_of(const struct event *event, const char *symbol)
{
	struct search search = search_symbols(symbol, NULL);
	struct suggestions similar = { .typed = symbol };

	if (!search.count && search.is_code)
		die("event '%s': %s is a function, not a variable", event->name, symbol);
	if (!search.count && !search.has_variables)
		die("event '%s': this kernel does not list its variables (CONFIG_KALLSYMS_ALL). Give the address.",
		    event->name);
	if (!search.count) {
		search_symbols(symbol, &similar);
		die("event '%s': the kernel and its loaded modules have no variable '%s'.%s",
		    event->name, symbol, suggest_text(&similar, ""));
	}
	if (search.count > 1)
		die("event '%s': %zu variables are called %s. Give the address of one, from %s.",
		    event->name, search.count, symbol, KALLSYMS);
	if (!search.address && !search.per_cpu_end)
		die("event '%s': the kernel hides its addresses. It needs root; see kernel.kptr_restrict.",
		    event->name);
	if ((int64_t)search.address >= 0 ||
	    (search.address >= search.per_cpu_start && search.address < search.per_cpu_end))
		die("event '%s': each CPU has a %s of its own. Give the address of one.",
		    event->name, symbol);
	return search.address;
}

static uint64_t parse_number(const struct event *event, const char *text)
{
	uint64_t value;
	char *end;

	errno = 0;
	value = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
	if (!isdigit(*text) || *end || errno)
		die("event '%s': '%s' is not a number", event->name, text);
	return value;
}

void watchpoint_resolve(struct event *event)
{
	char *copy = xstrdup(event->name + strlen(WATCHPOINT_PREFIX)), *access = copy;
	char *len = strsep(&access, ":"), *offset = strsep(&len, "/"), *base = strsep(&offset, "+");
	uint64_t address, bytes = len ? parse_number(event, len) : DEFAULT_BYTES;

	if (!*base || !access || strcmp(access, "w") != 0)
		die("event '%s' is not of the form mem:SYMBOL_OR_ADDRESS[/LEN]:w", event->name);
	if (bytes != 1 && bytes != 2 && bytes != 4 && bytes != 8)
		die("event '%s': its length must be 1, 2, 4 or 8 bytes", event->name);
	address = isdigit(*base) ? parse_number(event, base) : address_of(event, base);
	address += offset ? parse_number(event, offset) : 0;
	if ((int64_t)address >= 0)
		die("event '%s': %#" PRIx64 " is not an address in the kernel", event->name,
		    address);
	while (!len && address % bytes)
		bytes /= 2;
	if (address % bytes)
		die("event '%s': its address, %#" PRIx64 ", must be a multiple of its length",
		    event->name, address);
	event->attr.type = PERF_TYPE_BREAKPOINT;
	event->attr.bp_type = HW_BREAKPOINT_W;
	event->attr.bp_addr = address;
	event->attr.bp_len = bytes;
	free(copy);
}
