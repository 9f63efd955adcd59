/* SPDX-License-Identifier: GPL-2.0 */
/* Short ways to add a member to a JSON object. */
#ifndef LIB_JSON_PUT_H
#define LIB_JSON_PUT_H

#include <json-c/json.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

static inline json_object *put(json_object *object, const char *key, json_object *member)
{
	json_object_object_add(object, key, member);
	return member;
}

static inline void put_text(json_object *object, const char *key, const char *text)
{
	put(object, key, text ? json_object_new_string(text) : NULL);
}

static inline void put_number(json_object *object, const char *key, uint64_t number)
{
	put(object, key, json_object_new_uint64(number));
}

/* A negative @number is null. */
static inline void put_optional(json_object *object, const char *key, int64_t number)
{
	put(object, key, number < 0 ? NULL : json_object_new_int64(number));
}

static inline void put_flag(json_object *object, const char *key, bool flag)
{
	put(object, key, json_object_new_boolean(flag));
}

static inline json_object *put_array(json_object *object, const char *key)
{
	return put(object, key, json_object_new_array());
}

static inline json_object *put_object(json_object *object, const char *key)
{
	return put(object, key, json_object_new_object());
}

/* Frees @object. */
static inline void print_json(FILE *to, json_object *object, int flags)
{
	flags |= JSON_C_TO_STRING_NOSLASHESCAPE;
	fprintf(to, "%s\n", json_object_to_json_string_ext(object, flags));
	json_object_put(object);
}

#endif
