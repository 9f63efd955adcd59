/* SPDX-License-Identifier: GPL-2.0 */
#define min(a, b) ({ __auto_type low_a = (a); __auto_type low_b = (b); \
		     low_a < low_b ? low_a : low_b; })
#define max(a, b) ({ __auto_type high_a = (a); __auto_type high_b = (b); \
		     high_a > high_b ? high_a : high_b; })
#define min_t(type, a, b) min((type)(a), (type)(b))
#define max_t(type, a, b) max((type)(a), (type)(b))
#define clamp_t(type, value, low, high) min_t(type, max_t(type, value, low), high)
#define swap(a, b) ({ __auto_type to_a = &(a); __auto_type to_b = &(b); \
		      __auto_type old_a = *to_a; *to_a = *to_b; *to_b = old_a; })
