// SPDX-License-Identifier: GPL-2.0
/*
 * Shows a text on the whole terminal, and reads keys.
 *
 * Messages would garble the screen and vanish with it, so while it is open
 * standard error goes to a file in memory, which is printed afterwards.
 */
#include <curses.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/message.h"
#include "lib/text.h"
#include "screen.h"

#define CONTROL_L 12

static SCREEN *screen;
static int real_stderr = -1;

static void hold_messages(void)
{
	int file = isatty(STDERR_FILENO) ? memfd_create("messages", MFD_CLOEXEC) : -1;

	if (file < 0)
		return;
	real_stderr = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
	if (real_stderr >= 0)
		dup2(file, STDERR_FILENO);
	close(file);
}

static void release_messages(void)
{
	char chunk[4096];
	ssize_t size;

	if (real_stderr < 0)
		return;
	lseek(STDERR_FILENO, 0, SEEK_SET);
	do {
		size = read(STDERR_FILENO, chunk, sizeof(chunk));
	} while (size > 0 && write(real_stderr, chunk, size) == size);
	dup2(real_stderr, STDERR_FILENO);
	close(real_stderr);
	real_stderr = -1;
}

static bool has_messages(void)
{
	return real_stderr >= 0 && lseek(STDERR_FILENO, 0, SEEK_CUR) > 0;
}

static char *latest_message(void)
{
	char tail[512] = "", *start;
	off_t end = lseek(STDERR_FILENO, 0, SEEK_CUR) - 1;
	off_t size = end < (off_t)sizeof(tail) ? end : (off_t)sizeof(tail) - 1;

	if (pread(STDERR_FILENO, tail, size, end - size) != size)
		*tail = '\0';
	start = strrchr(tail, '\n');
	return escape(start ? start + 1 : tail, "");
}

bool screen_open(void)
{
	if (!isatty(STDOUT_FILENO))
		return false;
	screen = newterm(NULL, stdout, stdin);
	if (!screen || !tigetstr("cup")) {
		char *name = escape(getenv("TERM") ?: "", "");

		screen_close();
		note("printing plain lines, because TERM is '%s', which is unknown or cannot move the cursor",
		     name);
		free(name);
		return false;
	}
	atexit(screen_close);
	cbreak();
	noecho();
	nodelay(stdscr, true);
	curs_set(0);
	hold_messages();
	return true;
}

void screen_close(void)
{
	if (!screen)
		return;
	endwin();
	delscreen(screen);
	screen = NULL;
	release_messages();
}

struct screen_size screen_size(void)
{
	int rows = LINES - 1 - has_messages();

	return (struct screen_size) { rows > 0 ? rows : 0, COLS };
}

static void put_line(int row, enum line_style style, const char *text)
{
	static const attr_t looks[] = { [LINE_HEADING] = A_REVERSE, [LINE_ALERT] = A_BOLD };

	mvaddnstr(row, 0, text, COLS);
	mvchgat(row, 0, -1, looks[style], 0, NULL);
}

void screen_show(const struct textbuf *buf, const char *keys)
{
	size_t rows = screen_size().rows;

	erase();
	for (size_t i = 0; i < buf->count && i < rows; i++)
		put_line((int)i, buf->lines[i].style, buf->lines[i].text);
	if (has_messages()) {
		char *message = latest_message();

		put_line(LINES - 2, LINE_ALERT, message);
		free(message);
	}
	put_line(LINES - 1, LINE_HEADING, keys);
	refresh();
}

int screen_key(void)
{
	int key = isatty(STDIN_FILENO) ? getch() : ERR;

	if (key == CONTROL_L)
		clearok(curscr, true);
	if (key == KEY_RESIZE || key == CONTROL_L)
		return SCREEN_RESIZED;
	return key == ERR ? SCREEN_NO_KEY : key;
}
