// SPDX-License-Identifier: GPL-2.0
// Zoom, search and tooltips for the flame graph that format_svg.c embeds this in.
'use strict';

/**
 * @typedef {object} Box
 * @property {Element} element
 * @property {string} name
 * @property {string} tip
 * @property {number} y - smaller for a callee
 * @property {number} start - samples to its left
 * @property {number} end - those and its own
 */

const MIN_LABEL_WIDTH = 20;
const MIN_BOX_WIDTH = 0.1;
const TIP_GAP = 12;

const page = document.documentElement;
const graph = /** @type {Element} */ (document.querySelector('#boxes'));
const header = /** @type {Element} */ (document.querySelector('#header'));
const input = /** @type {HTMLInputElement} */ (document.querySelector('#search'));
const matched = /** @type {HTMLElement} */ (document.querySelector('#matched'));
const resetButton = /** @type {HTMLElement} */ (document.querySelector('#reset'));
const tip = /** @type {HTMLElement} */ (document.querySelector('#tip div'));

/**
 * @param {Element} element
 * @returns {Box}
 */
function adopt(element) {
	const start = Number(element.getAttribute('data-start'));

	return {
		element,
		name: element.querySelector('text')?.textContent ?? '',
		tip: element.querySelector('title')?.textContent ?? '',
		y: Number(element.getAttribute('y')),
		start,
		end: start + Number(element.getAttribute('data-count')),
	};
}

/** From left to right, each before its callees. The first has all the samples. */
const boxes = Array.from(graph.children, adopt);
const boxByElement = new Map(boxes.map((box) => [box.element, box]));
let zoomed = boxes[0];

/** @param {Box} to */
function zoom(to) {
	const samples = to.end - to.start;
	const pixels = page.getBoundingClientRect().width;

	zoomed = to;
	for (const box of boxes) {
		const start = Math.max(box.start, to.start);
		const share = (Math.min(box.end, to.end) - start) / samples;
		const hidden = share * pixels < MIN_BOX_WIDTH;

		box.element.classList.toggle('hidden', hidden);
		if (hidden)
			continue;
		box.element.classList.toggle('narrow', share * pixels < MIN_LABEL_WIDTH);
		box.element.classList.toggle('caller', box.y > to.y);
		box.element.setAttribute('x', `${100 * (start - to.start) / samples}%`);
		box.element.setAttribute('width', `${100 * share}%`);
	}
}

/**
 * What is no regular expression, such as half of one, is looked for as it is.
 * @param {string} text
 * @returns {(name: string) => boolean}
 */
function matcher(text) {
	try {
		const pattern = new RegExp(text);

		return (name) => pattern.test(name);
	} catch {
		return (name) => name.includes(text);
	}
}

function search() {
	const text = input.value;
	const matches = matcher(text);
	let samples = 0, countedTo = 0;

	for (const box of boxes) {
		const found = text !== '' && box !== boxes[0] && matches(box.name);

		box.element.classList.toggle('found', found);
		// A match that stands on another adds no samples.
		if (found && box.start >= countedTo) {
			samples += box.end - box.start;
			countedTo = box.end;
		}
	}
	graph.classList.toggle('searching', text !== '');
	matched.textContent = text &&
		`${samples} samples, ${(100 * samples / boxes[0].end).toFixed(2)}%`;
}

function reset() {
	input.value = '';
	input.blur();
	search();
	zoom(boxes[0]);
}

/**
 * @param {Event} event
 * @returns {Box | undefined}
 */
function boxAt(event) {
	return boxByElement.get(/** @type {Element} */ (event.target).closest('svg') ?? page);
}

/**
 * Where along one axis the tooltip begins: after the pointer, or before it if there is no room.
 * @param {number} pointer
 * @param {number} size
 * @param {number} limit
 * @returns {string}
 */
function beside(pointer, size, limit) {
	const after = pointer + TIP_GAP;

	return `${after + size <= limit ? after : Math.max(pointer - TIP_GAP - size, 0)}px`;
}

/** @param {MouseEvent} event */
function showTip(event) {
	const box = boxAt(event);
	const area = page.getBoundingClientRect();

	tip.classList.toggle('hidden', !box);
	if (!box)
		return;
	// Or the browser shows a second tooltip. Removing them all at the start takes quadratic time.
	box.element.querySelector('title')?.remove();
	tip.textContent = box.tip;
	// Measured at the left edge, where it does not wrap early.
	tip.style.left = '0';
	tip.style.left = beside(event.pageX, tip.offsetWidth, area.width);
	tip.style.top = beside(event.pageY, tip.offsetHeight,
			       Math.min(area.height, scrollY + innerHeight));
}

/** @param {KeyboardEvent} event */
function pressKey(event) {
	if (event.key === 'Escape') {
		reset();
	} else if (event.key === '/' && event.target !== input) {
		event.preventDefault();
		input.focus();
	}
}

function keepHeaderInView() {
	header.setAttribute('transform', `translate(0 ${scrollY})`);
}

if (boxes.length) {
	page.classList.add('live');
	page.setAttribute('width', '100%');
	zoom(zoomed);
	graph.addEventListener('click', (event) => zoom(boxAt(event) ?? zoomed));
	input.addEventListener('input', search);
	resetButton.addEventListener('click', reset);
	page.addEventListener('mousemove', showTip);
	page.addEventListener('mouseleave', showTip);
	addEventListener('keydown', pressKey);
	addEventListener('resize', () => zoom(zoomed));
	addEventListener('scroll', keepHeaderInView);
	// One deep stack makes a graph tall, and what matters is at its foot.
	scrollTo(0, page.getBoundingClientRect().height);
	keepHeaderInView();
}
