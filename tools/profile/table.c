// SPDX-License-Identifier: GPL-2.0
/* The hottest functions, in the manner of opreport. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "counts.h"
#include "lib/alloc.h"
#include "lib/text.h"
#include "table.h"

#define MIN_IMAGE_WIDTH	16
#define MAX_IMAGE_WIDTH	32

struct row {
	const struct function *function;
	uint64_t self, total;
	struct counts counts;
	const struct stack *counted;	/* so that recursion counts once */
};

static int compare_rows(const void *left, const void *right)
{
	const struct row *a = left, *b = right;

	if (a->self != b->self)
		return a->self > b->self ? -1 : 1;
	if (a->total != b->total)
		return a->total > b->total ? -1 : 1;
	return strcmp(a->function->name, b->function->name);
}

static struct row *make_rows(const struct profile *profile)
{
	struct row *rows = xcalloc(profile->nr_functions, sizeof(*rows));

	for (size_t i = 0; i < profile->nr_functions; i++)
		rows[i].function = profile->functions[i];
	for (size_t i = 0; i < profile->nr_stacks; i++) {
		const struct stack *stack = profile->stacks[i];

		rows[stack->frames[0]->index].self += stack->count;
		counts_add(&rows[stack->frames[0]->index].counts, profile, stack);
		for (size_t depth = 0; depth < stack->depth; depth++) {
			struct row *row = &rows[stack->frames[depth]->index];

			if (row->counted != stack)
				row->total += stack->count;
			row->counted = stack;
		}
	}
	qsort(rows, profile->nr_functions, sizeof(*rows), compare_rows);
	return rows;
}

static struct counts counts_of_rest(const struct profile *profile, const struct row *shown,
				    size_t count)
{
	struct counts counts = {};

	for (size_t i = 0; i < profile->nr_stacks && profile->counters.count; i++) {
		size_t row = 0;

		while (row < count && shown[row].function != profile->stacks[i]->frames[0])
			row++;
		if (row == count)
			counts_add(&counts, profile, profile->stacks[i]);
	}
	return counts;
}

static int image_width(const struct row *rows, size_t count)
{
	size_t width = MIN_IMAGE_WIDTH;

	for (size_t i = 0; i < count; i++) {
		size_t len = strnlen(rows[i].function->image, MAX_IMAGE_WIDTH);

		width = len > width ? len : width;
	}
	return (int)width;
}

void format_table_rows(FILE *to, const struct profile *profile, size_t max_rows)
{
	struct row *rows = make_rows(profile);
	double percent = 100.0 / (double)(profile->samples ?: 1);
	uint64_t rest = profile->samples;
	size_t count = 0;
	int width;

	while (count < profile->nr_functions && count < max_rows && rows[count].self)
		count++;
	width = image_width(rows, count);
	fprintf(to, "%8s %7s %7s", "samples", "self %", "total %");
	counts_put_cells(to, profile, NULL);
	fprintf(to, "  %-*s %s\n", width, "image", "symbol");
	for (size_t i = 0; i < count; i++) {
		char *image = escape(rows[i].function->image, "");
		char *name = escape(rows[i].function->name, "");

		fprintf(to, "%8" PRIu64 " %7.2f %7.2f", rows[i].self,
			(double)rows[i].self * percent, (double)rows[i].total * percent);
		counts_put_cells(to, profile, &rows[i].counts);
		fprintf(to, "  %-*s %s\n", width, image, name);
		rest -= rows[i].self;
		free(image);
		free(name);
	}
	if (rest) {
		struct counts counts = counts_of_rest(profile, rows, count);

		fprintf(to, "%8" PRIu64 " %7.2f %7s", rest, (double)rest * percent, "-");
		counts_put_cells(to, profile, &counts);
		fprintf(to, "  %-*s %s\n", width, "-", "[others]");
	}
	free(rows);
}

void format_table(FILE *to, const struct profile *profile)
{
	format_table_rows(to, profile, TABLE_ROWS);
}
