// SPDX-License-Identifier: GPL-2.0
/* Drafts of the flight recorder's text. */
#include <linux/string.h>

#include "bank.h"
#include "draft.h"
#include "watchdog/report/cause.h"
#include "watchdog/report/verdict_data.h"

/* The budget has seen to it that it fits. */
static void keep_line(struct nw_text *text, const char *line)
{
	struct nw_draft *draft = container_of(text, struct nw_draft, text);

	draft->len += scnprintf(draft->lines + draft->len, sizeof(draft->lines) - draft->len,
				"%s\n", line);
	text->used = draft->len;
}

void nw_draft_begin(struct nw_draft *draft, size_t room)
{
	draft->len = 0;
	draft->text.emit = keep_line;
	draft->text.budget = room;
	draft->text.used = 0;
	draft->text.dropped = 0;
}

void nw_draft_incident(struct nw_draft *draft, u64 id, const struct nw_incident *incident,
		       u32 samples, const struct nw_finding *finding)
{
	struct nw_text *text = &draft->text;

	nw_add_incident(text, id, nw_kind_name(incident->kind, nw_is_lockup(incident)), incident,
			false, samples);
	nw_say_verdict_data(text, finding);
	nw_add(text, "cause ");
	nw_add_cause(text, finding);
	nw_end_line(text);
}

void nw_draft_store(const struct nw_draft *draft, struct nw_flight_bank *bank,
		    struct nw_flight_text *head, u64 time_ns)
{
	memcpy(head + 1, draft->lines, draft->len);
	nw_seal_text(bank, head, draft->text.budget, draft->len, time_ns);
}
