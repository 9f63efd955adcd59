// SPDX-License-Identifier: GPL-2.0
// usage: node flamegraph.js DIR
// Uses DIR/p.svg as a person would, and compares what it shows with DIR/p.folded.
'use strict';

const assert = require('node:assert/strict');
const fs = require('node:fs');
const { launch } = require('./chromium.js');

const dir = process.argv[2];
const stacks = fs.readFileSync(`${dir}/p.folded`, 'ascii').trimEnd().split('\n').map((line) => ({
	// Only the folded format has to escape a semicolon.
	names: line.replace(/ \d+$/, '').split(';').map((name) =>
		name.replace(/_\[k\]$/, '').replaceAll('\\x3b', ';')),
	count: Number(line.match(/\d+$/)),
}));
const samples = (test) =>
	stacks.filter(({ names }) => test(names)).reduce((sum, { count }) => sum + count, 0);
const total = samples(() => true);
const SECTION = 'inject_masked_section';
let page;

function near(got, wanted) {
	assert.ok(Math.abs(got - wanted) < 2, `${got} is not about ${wanted}`);
}

// How the elements that match are drawn: the widest first, and none that is not displayed.
function drawn(selector) {
	return page.run((selector) => Array.from(document.querySelectorAll(selector), (element) => {
		const rects = element.querySelectorAll(':scope > rect');
		const { x, y, width, height } = (rects[0] ?? element).getBoundingClientRect();

		return {
			text: (element.querySelector('text') ?? element).textContent,
			x: x + width / 2,
			y: y + height / 2,
			left: x,
			width,
			paint: Array.from(rects, (rect) => getComputedStyle(rect).fill).pop(),
			paintWidth: rects[rects.length - 1]?.getBoundingClientRect().width,
			dimmed: getComputedStyle(element).opacity < 1,
		};
	}).filter(({ width }) => width).sort((a, b) => b.width - a.width), selector);
}

const allBoxes = () => drawn('#boxes > svg');
const box = async (name) => (await allBoxes()).find(({ text }) => text === name);
const shown = async (selector) => (await drawn(selector))[0];

const tests = {
	async 'each task has its name as text, and the width of its samples'() {
		const all = await box('all');

		for (const task of new Set(stacks.map(({ names }) => names[0])))
			near((await box(task)).width,
			     all.width * samples((names) => names[0] === task) / total);
		assert.deepEqual(await page.run(() => [
			document.querySelectorAll('script').length,
			document.querySelectorAll('#boxes text *').length,
			typeof hit,
		]), [1, 0, 'undefined']);
	},

	async 'masked time has the colour that the legend gives it'() {
		const legend = new Map((await drawn('#legend > g')).map(({ text, paint }) => [text, paint]));
		const masked = await box(SECTION), caller = await box('inject_sections');

		assert.equal(new Set(legend.values()).size, 4);
		assert.equal(masked.paint, legend.get('interrupts off'));
		near(masked.paintWidth, masked.width);
		assert.ok(caller.paintWidth > masked.width - 2 && caller.paintWidth < caller.width);
		assert.ok((await allBoxes()).some(({ paint }) => paint === legend.get('kernel')));
	},

	async 'a tooltip follows the pointer, and stays in the window'() {
		const name = '<script>hit=1//', all = await box('all');

		await page.move(await box(name));
		assert.ok((await shown('#tip div')).text.startsWith(
			`${name}\n${samples((names) => names[0] === name)} sample`));
		await page.move(await box(SECTION));
		assert.match((await shown('#tip div')).text,
			     /^inject_masked_section \(nmiwatch_inject\)\n(\d+) samples, [\d.]+%; \1 with interrupts off$/);
		await page.move({ x: all.left + all.width - 3, y: all.y });
		const tip = await shown('#tip div');
		assert.ok(tip.text.startsWith(`all\n${total} samples, 100.00%`));
		assert.ok(tip.left + tip.width <= await page.run(() => innerWidth));
		await page.move({ x: 3, y: 3 });
		assert.equal(await shown('#tip div'), undefined);
	},

	async 'a click zooms in, and a caller or the button zooms out'() {
		const before = await allBoxes(), { width } = before[0];

		await page.click(await box(SECTION));
		near((await box(SECTION)).width, width);
		near((await box('vfs_write')).width, width);
		assert.equal(await box('a;b c[d]'), undefined);
		await page.click(await box('inject_sections'));
		assert.ok((await box(SECTION)).width < width - 2);
		near((await box('inject_sections')).width, width);
		await page.click(await shown('#reset'));
		assert.deepEqual(await allBoxes(), before);
	},

	async 'a search dims the rest, and counts each sample once'() {
		const pattern = /^inject_.*section/;
		const count = samples((names) => names.some((name) => pattern.test(name)));

		await page.type('/', ...pattern.source);
		assert.equal((await shown('#matched')).text,
			     `${count} samples, ${(100 * count / total).toFixed(2)}%`);
		for (const { text, dimmed } of await allBoxes())
			assert.equal(dimmed, !pattern.test(text), text);
		await page.type('Escape');
		assert.ok((await allBoxes()).every(({ dimmed }) => !dimmed));
	},

	async 'what is no regular expression is searched for as text'() {
		await page.click(await shown('#search'));
		await page.type(...'c[d');
		assert.equal((await box('a;b c[d]')).dimmed, false);
		assert.equal((await box(SECTION)).dimmed, true);
	},

	async 'in a low window it opens at its foot, with the controls in view'() {
		const height = 250;

		await page.send('Emulation.setDeviceMetricsOverride',
				{ width: 1000, height, deviceScaleFactor: 1, mobile: false });
		await page.open(`${dir}/p.svg`);
		assert.ok(await page.run(() => scrollY) > 0);
		for (const { y, left, width } of [await box('all'), await shown('#search')])
			assert.ok(y > 0 && y < height && left + width <= 1000);
		await page.send('Emulation.clearDeviceMetricsOverride');
	},

	async 'without its script it is the same picture, with titles for tooltips'() {
		const live = await box(SECTION), { width } = await box('all');

		await page.send('Emulation.setScriptExecutionDisabled', { value: true });
		await page.open(`${dir}/p.svg`);
		near((await box(SECTION)).width * width / (await box('all')).width, live.width);
		assert.equal(await shown('#search'), undefined);
		assert.ok(await page.run(() =>
			Array.from(document.querySelectorAll('#boxes > svg'))
				.every((element) => element.firstChild.tagName === 'title')));
		await page.send('Emulation.setScriptExecutionDisabled', { value: false });
	},

	async 'a graph of no samples says so'() {
		await page.open(`${dir}/empty.svg`);
		assert.equal((await shown('#heading')).text, 'nmiwatch: 0 samples');
	},
};

(async () => {
	page = await launch(`${dir}/chromium`);
	try {
		for (const [name, test] of Object.entries(tests)) {
			console.log(name);
			await page.open(`${dir}/p.svg`);
			await test();
			assert.deepEqual(page.errors, []);
		}
		assert.deepEqual(page.requests.filter((url) => !/^file:.*\/(p|empty)\.svg$/.test(url)), []);
	} finally {
		await page.close();
	}
})();
