// SPDX-License-Identifier: GPL-2.0
/*
 * An address is taken to an offset in the kernel or a module, by the old boot's table. It gets a
 * name only from the very same build: one that runs now, wherever that is, or a module's file.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "functions.h"
#include "lib/alloc.h"
#include "lib/text.h"
#include "names.h"
#include "nmiwatch.h"

/* The functions in a module's file, which has none unless it is that build. */
struct file {
	const struct nw_flight_module *module;
	struct functions functions;
};

/* @running has a table for each of @own's modules, from when the first is needed. */
struct names {
	const struct record *own;
	struct functions *running;
	struct file *files;
	size_t nr_files;
};

struct names *names_new(const struct record *own)
{
	struct names *names = xcalloc(1, sizeof(*names));

	names->own = own;
	return names;
}

void names_free(struct names *names)
{
	for (size_t i = 0; names->running && i < names->own->nr_modules; i++)
		functions_free(&names->running[i]);
	for (size_t i = 0; i < names->nr_files; i++)
		functions_free(&names->files[i].functions);
	free(names->running);
	free(names->files);
	free(names);
}

static bool is_same_build(const struct nw_flight_module *a, const struct nw_flight_module *b)
{
	return a->build == b->build && !strncmp(a->name, b->name, sizeof(a->name));
}

static char *name_of(const struct nw_flight_module *module)
{
	char *name = xasprintf("%.*s", (int)sizeof(module->name), module->name);
	char *safe = escape(name, " /");

	free(name);
	return safe;
}

static const struct functions *in_file(struct names *names, const struct nw_flight_module *module)
{
	struct file *file;
	char *name;

	for (size_t i = 0; i < names->nr_files; i++) {
		if (is_same_build(names->files[i].module, module))
			return &names->files[i].functions;
	}
	names->files = grow(names->files, names->nr_files, sizeof(*file));
	file = &names->files[names->nr_files++];
	*file = (struct file) { .module = module };
	name = name_of(module);
	if (module->bytes)
		functions_of_file(&file->functions, name, module->build);
	free(name);
	return &file->functions;
}

static const struct functions *functions_of(struct names *names,
					    const struct nw_flight_module *module)
{
	const struct record *own = names->own;

	for (size_t i = 0; own && i < own->nr_modules; i++) {
		if (!is_same_build(own->modules[i], module))
			continue;
		if (!names->running) {
			names->running = xcalloc(own->nr_modules, sizeof(*names->running));
			functions_of_running(names->running, own->modules, own->nr_modules);
		}
		if (names->running[i].count)
			return &names->running[i];
	}
	return in_file(names, module);
}

/* The module that had @address at that time, or else the kernel; NULL if that is not recorded. */
static const struct nw_flight_module *owner_of(const struct record *record, uint64_t address,
					       uint64_t time_ns)
{
	const struct nw_flight_module *kernel = NULL;

	for (size_t i = 0; i < record->nr_modules; i++) {
		const struct nw_flight_module *module = record->modules[i];

		if (!module->bytes)
			kernel = module;
		else if (address - module->start < module->bytes && time_ns >= module->came_ns &&
			 time_ns <= module->went_ns)
			return module;
	}
	return kernel;
}

static char *format_frame(const struct nw_flight_module *module, const struct function_at *function,
			  uint64_t address)
{
	char *name = module && module->bytes ? name_of(module) : NULL, *line;
	uint64_t offset = module ? address - module->start : 0;

	if (function)
		line = xasprintf("%s+0x%" PRIx64 "/0x%" PRIx64 "%s%s%s", function->name,
				 offset - (function->start - OFFSET_ZERO), function->bytes,
				 name ? " [" : "", name ?: "", name ? "]" : "");
	else if (name)
		line = xasprintf("[%s]+0x%" PRIx64, name, offset);
	else
		line = xasprintf("0x%" PRIx64, address);
	free(name);
	return line;
}

char **names_of_stack(struct names *names, const struct record *record,
		      const struct nw_flight_sample *sample)
{
	char **lines = xcalloc(2 * (size_t)sample->nr_frames + 2, sizeof(*lines)), **next = lines;
	const struct function_at *callee = NULL;

	for (size_t i = 0; i < sample->nr_frames; i++) {
		unsigned int kind = nmiwatch_frame_kind(sample->frames[i]);
		uint64_t address = nmiwatch_frame_address(sample->frames[i]);
		/* A call can be a function's last instruction. */
		uint64_t inside = address - (kind != NMIWATCH_FRAME_PC);
		const struct nw_flight_module *module = owner_of(record, inside, sample->time_ns);
		const struct function_at *function = NULL;

		if (module)
			function = functions_find(functions_of(names, module),
						  inside - module->start);
		/* The link register is a caller only if it leads out of the function. */
		if (kind == NMIWATCH_FRAME_LINK && (!function || !callee || function == callee))
			continue;
		if (i && kind == NMIWATCH_FRAME_PC)
			*next++ = xstrdup("</IRQ>");
		*next++ = format_frame(module, function, address);
		callee = function;
	}
	if (sample->flags & NW_FLIGHT_CUT)
		*next = xstrdup("(cut short)");
	return lines;
}
