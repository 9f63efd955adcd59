// SPDX-License-Identifier: GPL-2.0
/* The output of last --json. */
#include "json.h"
#include "lib/json_put.h"

static void put_lines(json_object *object, const char *key, const struct strings *strings)
{
	json_object *array = put_array(object, key);

	for (size_t i = 0; i < strings->count; i++)
		json_object_array_add(array, json_object_new_string(strings->list[i]));
}

static json_object *stack_json(const struct cpu_stack *stack)
{
	json_object *object = json_object_new_object(), *frames;

	put_number(object, "before_end_us", stack->before_us);
	put_number(object, "pid", stack->pid);
	put_text(object, "comm", stack->comm);
	put_text(object, "context", stack->context);
	put_flag(object, "masked", stack->masked);
	frames = put_array(object, "frames");
	for (char **frame = stack->frames; *frame; frame++)
		json_object_array_add(frames, json_object_new_string(*frame));
	return object;
}

static json_object *cpu_json(const struct cpu_end *cpu)
{
	json_object *object = json_object_new_object(), *stacks;

	put_number(object, "cpu", cpu->cpu);
	put_text(object, "state", cpu_state_name(cpu->state));
	put_optional(object, "alive_before_end_us",
		     cpu->state == CPU_LOST ? -1 : (int64_t)cpu->alive_before_us);
	put_number(object, "stuck_us", cpu->stuck_us);
	stacks = put_array(object, "stacks");
	for (size_t i = 0; i < cpu->nr_stacks; i++)
		json_object_array_add(stacks, stack_json(&cpu->stacks[i]));
	return object;
}

static json_object *account_json(const struct account *account)
{
	const struct finding *lockup = account_lockup(account);
	const struct boot *boot = &account->boot;
	json_object *object = json_object_new_object(), *array;

	put_text(object, "ended", ended_name(account->ended));
	put_text(object, "signature", lockup ? finding_text(lockup, "signature") : NULL);
	put_flag(object, "healthy", account->healthy);
	put_optional(object, "uncertainty_us",
		     account->healthy ? (int64_t)account->uncertainty_us : -1);
	put_text(object, "panic", account->panic);
	put_text(object, "oops", account->oops);
	put_text(object, "boot_id", *boot->id ? boot->id : NULL);
	put_text(object, "kernel", account->release);
	put_optional(object, "start_us", boot->source ? (int64_t)(boot->start * 1e6) : -1);
	put_optional(object, "end_us", boot->source ? (int64_t)(boot->end * 1e6) : -1);
	put_flag(object, "confirmed", boot->confirmed);
	put_lines(object, "sources", &account->sources);
	put_lines(object, "files", &account->files);
	put_lines(object, "remarks", &account->remarks);
	put_lines(object, "notes", &account->notes);
	array = put_array(object, "incidents");
	for (size_t i = 0; i < account->nr_findings; i++)
		json_object_array_add(array, json_object_get(account->findings[i].json));
	array = put_array(object, "cpus");
	for (size_t i = 0; i < account->nr_cpus; i++)
		json_object_array_add(array, cpu_json(&account->cpus[i]));
	return object;
}

void accounts_print_json(FILE *to, const struct account *accounts, size_t count)
{
	json_object *object = account_json(accounts), *earlier = put_array(object, "earlier");

	for (size_t i = 1; i < count; i++)
		json_object_array_add(earlier, account_json(&accounts[i]));
	print_json(to, object, JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED);
}
