// SPDX-License-Identifier: GPL-2.0
// Inlined methods, templates and lambdas, with and without symbols of their own.
#include <algorithm>
#include <map>
#include <vector>

#define inlined inline __attribute__((always_inline))

namespace acme {
template <typename T> struct Queue {
	std::vector<T> items;

	inlined void push(T item) { items.push_back(item * 3); }
};

namespace {
inlined int scramble(int value) { return value * value ^ value >> 3; }
}
}

int main(int argc, char **)
{
	acme::Queue<int> queue;
	std::map<int, int> seen;

	for (int i = 0; i < argc * 1000; i++)
		queue.push(acme::scramble(i));
	std::sort(queue.items.begin(), queue.items.end(), [](int a, int b) { return a % 7 < b % 7; });
	for (int item : queue.items)
		seen[item]++;
	return seen.size();
}
