// SPDX-License-Identifier: GPL-2.0
// Headless Chromium on local files, driven through a pipe with its DevTools protocol.
'use strict';

const { spawn } = require('node:child_process');
const { pathToFileURL } = require('node:url');

exports.launch = async function (profileDir) {
	const child = spawn('chromium', [
		'--headless', '--disable-gpu', '--no-first-run', '--window-size=1200,1000',
		'--disable-background-networking', '--disable-component-update', '--disable-sync',
		'--log-level=3', '--disable-quic', '--host-resolver-rules=MAP * ~NOTFOUND',
		'--remote-debugging-pipe', `--user-data-dir=${profileDir}`,
		// It refuses to start as root otherwise.
		...process.getuid() === 0 ? ['--no-sandbox'] : [],
	], { stdio: ['ignore', 'ignore', 'inherit', 'pipe', 'pipe'] });
	const exited = new Promise((resolve) => child.on('exit', resolve));
	const waiting = new Map();
	const errors = [];
	const requests = [];
	let lastId = 0, unread = '', sessionId;

	function receive({ id, method, params, result, error }) {
		if (method === 'Runtime.exceptionThrown')
			errors.push(params.exceptionDetails);
		if (method === 'Network.requestWillBeSent')
			requests.push(params.request.url);
		waiting.get(id ?? method)?.({ result, error });
	}

	async function expect(key) {
		const { result, error } = await new Promise((resolve) => waiting.set(key, resolve));

		if (error)
			throw new Error(error.message);
		return result;
	}

	function send(method, params) {
		child.stdio[3].write(JSON.stringify({ id: ++lastId, method, params, sessionId }) + '\0');
		return expect(lastId);
	}

	child.stdio[4].setEncoding('utf8').on('data', (data) => {
		const messages = (unread + data).split('\0');

		unread = messages.pop();
		messages.forEach((message) => receive(JSON.parse(message)));
	});
	const { targetId } = await send('Target.createTarget', { url: 'about:blank' });
	({ sessionId } = await send('Target.attachToTarget', { targetId, flatten: true }));
	for (const domain of ['Page', 'Runtime', 'Network'])
		await send(`${domain}.enable`);

	return {
		errors,
		requests,
		send,
		async open(path) {
			await Promise.all([expect('Page.loadEventFired'),
					   send('Page.navigate', { url: pathToFileURL(path).href })]);
		},
		// Calls the function in the page.
		async run(func, ...args) {
			const { result, exceptionDetails } = await send('Runtime.evaluate', {
				expression: `(${func})(...${JSON.stringify(args)})`,
				returnByValue: true,
			});

			if (exceptionDetails)
				throw new Error(result.description);
			return result.value;
		},
		async move({ x, y }) {
			await send('Input.dispatchMouseEvent', { type: 'mouseMoved', x, y });
		},
		async click({ x, y }) {
			for (const type of ['mousePressed', 'mouseReleased'])
				await send('Input.dispatchMouseEvent',
					   { type, x, y, button: 'left', clickCount: 1 });
		},
		async type(...keys) {
			for (const key of keys) {
				await send('Input.dispatchKeyEvent',
					   { type: 'keyDown', key, text: key.length === 1 ? key : '' });
				await send('Input.dispatchKeyEvent', { type: 'keyUp', key });
			}
		},
		async close() {
			child.stdio[3].end();
			await exited;
		},
	};
};
