// SPDX-License-Identifier: GPL-2.0
/* Functions that decode.c runs both natively and as steps. None needs libc, or a division. */
#include "decode_sample.h"

#define RELAXED	__ATOMIC_RELAXED
#define ORDERED	__ATOMIC_SEQ_CST

static u64 arithmetic(u64 a, u64 b, union sample_memory *m)
{
	m->u64[0] = a * b + m->u64[1];
	m->u64[1] -= (u64)(u32)a * (u32)b;
	m->u64[2] = (s64)(int)a * (int)b - m->u64[2];
	m->u32[6] = -m->u32[6];
	m->u32[7] = ~m->u32[7];
	m->u32[8]++;
	m->u16[18]--;
	m->u8[38] += b;
	m->u64[5] = a * 1000 - (b << 3) + (short)b + 0x123000;
	return (a & ~b) ^ (b | 0x00ff00ff00ff00ff) ^ (a & 0x7ffffff8) ^ 0x123456789abcdef0;
}

static u64 shifts(u64 a, u64 b, union sample_memory *m)
{
	m->u64[0] = a << (b & 63);
	m->u64[1] >>= b & 63;
	m->u64[2] = (s64)a >> (b & 63);
	m->u32[6] = (int)a >> (b & 31);
	m->u32[7] = (u32)a >> 5 & 0x3ff;
	m->u64[4] = (s64)(a << 20) >> 40;
	m->u64[5] = (m->u64[5] & ~0xfff000ULL) | (b & 0xfff) << 12;
	m->u8[48] = a >> 8;
	m->u32[13] = b & 0x200 ? (u32)a | 0x400 : (u32)a & ~0x10;
	return a + (b >> 7) + ((s64)a >> 63);
}

static u64 comparisons(u64 a, u64 b, union sample_memory *m)
{
	s64 signed_sum;
	u64 sum;

	/* With gaps, or the compiler joins the bytes in %ah, which is not modelled. */
	m->u8[48] = a < b;
	m->u8[50] = (s64)a <= (s64)b;
	m->u8[52] = (u32)a > (u32)b;
	m->u8[54] = (int)a >= (int)b;
	m->u8[56] = a >= -4095ULL;
	m->u8[58] = a > 3 && (s64)b < -7;
	m->u8[60] = __builtin_add_overflow(a, b, &sum);
	m->u8[62] = __builtin_add_overflow((s64)a, (s64)b, &signed_sum);
	m->u64[1] = a == b ? sum : -a;
	m->u64[2] = a & 1 ? b : ~a;
	m->u64[3] = a < b ? ~0ULL : 0;
	m->u64[4] += a <= b;
	return (s64)a < 0 || !b ? a + 1 : b;
}

static u64 arrays(u64 a, u64 b, union sample_memory *m)
{
	static const short table[] = { 3, -1, 400, -1000, 5, 9, -26, 535 };
	u64 sum = table[a & 7] + (signed char)m->u8[b & 63];
	int i;

	for (i = a & 7; i < 16; i++) {
		sum = 3 * sum + (int)m->u32[i] + (short)m->u16[i + 1];
		m->u8[(sum ^ b) & 63] ^= i;
	}
	return sum;
}

static __attribute__((noinline)) u64 calls(u64 a, u64 b, union sample_memory *m)
{
	switch (a & 7) {
	case 0:
		return b;
	case 1:
		return shifts(b, a, m);
	case 2:
		return calls(a >> 3, b + 1, m) * a;
	case 3:
		b = calls(a >> 4, b, m);
		return calls(a >> 40, a, m) ^ b;
	case 4:
		return m->u64[b & 7]--;
	case 5:
		return arrays(b, a, m) - b;
	}
	return a - b;
}

static u64 atomics(u64 a, u64 b, union sample_memory *m)
{
	u64 expected = a & 1 ? m->u64[0] : a, bit = 1ULL << (b & 63), sum;
	u8 byte = b & 1 ? m->u8[8] : a;

	sum = __atomic_compare_exchange_n(m->u64, &expected, b, false, ORDERED, RELAXED);
	sum += 2 * __atomic_compare_exchange_n(m->u8 + 8, &byte, b, false, ORDERED, RELAXED);
	sum += __atomic_exchange_n(m->u16 + 5, a, ORDERED);
	sum += __atomic_fetch_add(m->u32 + (a & 15), b, RELAXED);
	sum += __atomic_fetch_xor(m->u64 + 2, a, ORDERED);
	sum += !__atomic_sub_fetch(m->u32 + 6, 1, ORDERED);
	sum += !!(__atomic_fetch_or(m->u64 + 4, bit, ORDERED) & bit);
	sum += !!(__atomic_fetch_and(m->u64 + 5, ~bit, ORDERED) & bit);
	sum += !!(__atomic_fetch_xor(m->u32 + 12, 32, ORDERED) & 32);
	__atomic_store_n(m->u8 + 56, a, __ATOMIC_RELEASE);
	return sum + expected + byte + __atomic_load_n(m->u32 + 15, __ATOMIC_ACQUIRE);
}

/* As in the kernel's bitmaps, the number reaches beyond the word. */
static u64 bitmap(u64 a, u64 b, union sample_memory *m)
{
	s64 number = (signed char)a;
	bool was;

#ifdef __x86_64__
	asm("lock btcq %3, %2" : "=@ccc"(was), "+m"(*m) : "m"(m->u64[4]), "r"(number));
#else
	was = m->u64[4 + (number >> 6)] >> (number & 63) & 1;
	m->u64[4 + (number >> 6)] ^= 1ULL << (number & 63);
#endif
	return was;
}

u64 sample(u64 a, u64 b, union sample_memory *m, unsigned int which)
{
	static u64 (*const samples[NR_SAMPLES])(u64, u64, union sample_memory *) = {
		arithmetic, shifts, comparisons, arrays, calls, atomics, bitmap,
	};

	return samples[which](a, b, m);
}
