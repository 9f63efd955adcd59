/* SPDX-License-Identifier: GPL-2.0 */
/* What the flight recorder adds to an account. */
#ifndef LAST_FROM_RECORD_H
#define LAST_FROM_RECORD_H

#include "account.h"
#include "names.h"

/* All of these are for a record that is readable. */
struct boot record_boot(const struct record *record);

/* ENDED_UNKNOWN if it does not say. */
enum ended record_ended(const struct record *record);

/* Its ending, CPUs and incidents. Its log is apart, since others can have more of that. */
void account_add_record(struct account *account, const struct record *record, struct names *names);
void account_add_recorded_log(struct account *account, const struct record *record);

/* Once all else is known: the circumstances of the end. */
void account_judge_record(struct account *account, const struct record *record);

#endif
