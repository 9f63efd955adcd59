// SPDX-License-Identifier: GPL-2.0
/* explain, on a saved log: it prints plain text, and JSON that has every incident. */
#include <json-c/json.h>
#include <stdlib.h>

#include "explain/output.h"
#include "explain/pipeline.h"
#include "fuzz.h"

const bool fuzz_may_die;

static void print_both(void *printers, const struct verdict *verdict)
{
	print_verdict(printers, verdict);
	print_verdict((struct printer *)printers + 1, verdict);
}

static void check_json(const char *text, size_t count)
{
	struct json_object *all = json_tokener_parse(text);
	struct json_object *incidents = json_object_object_get(all, "incidents");

	require(incidents && json_object_array_length(incidents) == count,
		"the JSON has every incident");
	json_object_put(all);
}

void fuzz(const uint8_t *data, size_t size)
{
	FILE *file = fmemopen((void *)data, size, "r");
	struct printer printers[2] = { {}, { .json = true } };
	struct pipeline *pipeline = pipeline_new(print_both, printers);
	size_t sizes[2];
	char *texts[2];

	for (int i = 0; i < 2; i++)
		printers[i].to = open_memstream(&texts[i], &sizes[i]);
	pipeline_read(pipeline, file, "log");
	fclose(file);
	pipeline_finish(pipeline);
	for (int i = 0; i < 2; i++) {
		print_end(&printers[i]);
		fclose(printers[i].to);
		require(is_plain(texts[i], sizes[i], "\n"), "the output is plain text");
	}
	check_json(texts[1], printers[1].count);
	free(texts[0]);
	free(texts[1]);
}
