// SPDX-License-Identifier: GPL-2.0
/*
 * A flame graph in one file. It is complete as a picture; where scripts run,
 * flamegraph.js adds zoom, search and tooltips.
 *
 * Each box is a viewport of its own, which clips its label at any width. Names
 * are only ever the text of an element: never an attribute, a style or script.
 */
#include <inttypes.h>
#include <stdlib.h>

#include "flame.h"
#include "lib/compiler.h"
#include "lib/text.h"
#include "summary.h"
#include "svg.h"

#define WIDTH		1200
#define MARGIN		10
#define HEADER_HEIGHT	96
#define ROW_HEIGHT	16
#define BOX_HEIGHT	15
#define LEGEND_STEP	140

/* A narrower box would show a fragment of its label. The script has the same number. */
#define MIN_LABEL_WIDTH	20

asm(".pushsection .rodata; flamegraph_js: .incbin \"profile/flamegraph.js\";"
	".byte 0; .popsection");

static const char style[] =
	"text, input, button { font: 12px monospace; fill: #111 }\n"
	"#heading { font: bold 15px sans-serif }\n"
	".task > rect { fill: #d9d9d9 }\n"
	".user > rect { fill: #a6d1ea }\n"
	".kernel > rect { fill: #fdd08a }\n"
	".masked > rect, #boxes rect + rect { fill: #f0645c }\n"
	"#boxes rect { transform: translateX(1px) }\n"
	"#boxes .narrow rect { transform: translateX(0.5px) }\n"
	"#boxes text { white-space: pre }\n"
	".live #boxes svg { cursor: pointer }\n"
	"#controls, .narrow text, .hidden { display: none }\n"
	".live #controls { display: inline }\n"
	".caller text { font-style: italic }\n"
	".searching svg:not(.found) { opacity: 0.3 }\n"
	"#boxes .found rect { stroke: #111 }\n"
	"#tip { pointer-events: none }\n"
	"#tip div { position: absolute; max-width: 600px; padding: 4px 6px; font: 12px monospace;\n"
	"  white-space: pre-wrap; overflow-wrap: anywhere; background: #fff; border: 1px solid }\n";

static const char controls[] =
	"<foreignObject id=\"controls\" x=\"570\" y=\"66\" width=\"620\" height=\"26\">\n"
	"<div xmlns=\"http://www.w3.org/1999/xhtml\" style=\"font: 12px monospace\">\n"
	"<button id=\"reset\">Reset</button>\n"
	"<input id=\"search\" size=\"30\" placeholder=\"Search (regular expression)\"/>\n"
	"<span id=\"matched\"/>\n"
	"</div></foreignObject>\n";

static const struct {
	const char *class, *meaning;
} legend[] = {
	{ "masked", "interrupts off" },
	{ "kernel", "kernel" },
	{ "user", "user space" },
	{ "task", "task name" },
};

static void put_text(FILE *to, const char *raw)
{
	char *text = escape(raw, "");

	for (const char *at = text; *at; at++) {
		if (*at == '<')
			fputs("&lt;", to);
		else if (*at == '>')
			fputs("&gt;", to);
		else if (*at == '&')
			fputs("&amp;", to);
		else
			fputc(*at, to);
	}
	free(text);
}

static double percent(uint64_t part, uint64_t whole)
{
	return 100.0 * (double)part / (double)whole;
}

static void put_header(FILE *to, const struct profile *profile, const struct flame *flame)
{
	char *summary = profile_summary(profile), *caveat = profile_caveat(profile);

	fprintf(to, "<g id=\"header\"><rect width=\"100%%\" height=\"%d\" fill=\"#fff\"/>\n",
		HEADER_HEIGHT);
	fprintf(to, "<text id=\"heading\" x=\"%d\" y=\"22\">nmiwatch: %" PRIu64 " samples</text>\n",
		MARGIN, profile->samples);
	fprintf(to, "<text x=\"%d\" y=\"42\">", MARGIN);
	put_text(to, summary);
	fprintf(to, "</text>\n<text x=\"%d\" y=\"58\">", MARGIN);
	if (caveat)
		fprintf(to, "%s ", caveat);
	if (flame->least > 1)
		fprintf(to, "Boxes of fewer than %" PRIu64 " samples are left out.", flame->least);
	fputs("</text>\n<g id=\"legend\">\n", to);
	for (size_t i = 0; i < ARRAY_SIZE(legend); i++)
		fprintf(to, "<g class=\"%s\" transform=\"translate(%zu 70)\"><rect width=\"14\" height=\"14\"/><text x=\"19\" y=\"11\">%s</text></g>\n",
			legend[i].class, MARGIN + i * LEGEND_STEP, legend[i].meaning);
	fprintf(to, "</g>\n%s</g>\n", controls);
	free(caveat);
	free(summary);
}

static const char *label_of(const struct box *box)
{
	if (box->function)
		return box->function->name;
	if (!box->comm)
		return "all";
	return *box->comm ? box->comm : "[unnamed]";
}

static const char *class_of(const struct box *box)
{
	if (!box->function)
		return "task";
	return box->function->kernel ? "kernel" : "user";
}

static void put_title(FILE *to, const struct box *box, uint64_t total)
{
	fputs("<title>", to);
	put_text(to, label_of(box));
	if (box->function) {
		fputs(" (", to);
		put_text(to, box->function->image);
		fputc(')', to);
	}
	fprintf(to, "&#10;%" PRIu64 " sample%s, %.2f%%", box->count, box->count == 1 ? "" : "s",
		percent(box->count, total));
	if (box->masked)
		fprintf(to, "; %" PRIu64 " with interrupts off", box->masked);
	fputs("</title>", to);
}

static void put_box(FILE *to, const struct box *box, size_t levels, uint64_t total)
{
	double width = percent(box->count, total);

	fprintf(to, "<svg class=\"%s%s\" x=\"%.3f%%\" y=\"%zu\" width=\"%.3f%%\" height=\"%d\"",
		class_of(box), width * WIDTH / 100 < MIN_LABEL_WIDTH ? " narrow" : "",
		percent(box->start, total), (levels - 1 - box->level) * ROW_HEIGHT, width,
		BOX_HEIGHT);
	fprintf(to, " data-start=\"%" PRIu64 "\" data-count=\"%" PRIu64 "\">", box->start,
		box->count);
	put_title(to, box, total);
	fprintf(to, "<rect width=\"100%%\" height=\"%d\"/>", BOX_HEIGHT);
	if (box->masked)
		fprintf(to, "<rect width=\"%.4g%%\" height=\"%d\"/>",
			percent(box->masked, box->count), BOX_HEIGHT);
	fputs("<text x=\"3\" y=\"11\">", to);
	put_text(to, label_of(box));
	fputs("</text></svg>\n", to);
}

void format_svg(FILE *to, const struct profile *profile)
{
	struct flame flame = flame_lay_out(profile);
	size_t height = flame.levels * ROW_HEIGHT;

	fprintf(to, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		"<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%zu\">\n"
		"<title>nmiwatch flame graph</title>\n<style>\n%s</style>\n"
		"<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n",
		WIDTH, HEADER_HEIGHT + height + MARGIN, style);
	fprintf(to, "<svg id=\"boxes\" x=\"1%%\" y=\"%d\" width=\"98%%\" height=\"%zu\">\n",
		HEADER_HEIGHT, height);
	for (size_t i = 0; i < flame.nr_boxes; i++)
		put_box(to, &flame.boxes[i], flame.levels, profile->samples);
	fputs("</svg>\n", to);
	/* After the boxes, which scroll under it. */
	put_header(to, profile, &flame);
	fprintf(to, "<foreignObject id=\"tip\" width=\"100%%\" height=\"100%%\">\n"
		"<div xmlns=\"http://www.w3.org/1999/xhtml\" class=\"hidden\"/></foreignObject>\n"
		"<script><![CDATA[\n%s]]></script>\n</svg>\n", flamegraph_js);
	free(flame.boxes);
}
