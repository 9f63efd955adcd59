# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2207
# Bash completion for nmiwatch. The commands, their options and their arguments come from --help.

# Completes an argument that --help calls $1. Fails if there is nothing to offer for its kind.
_nmiwatch_argument() {
	case $1 in
	FILE) _filedir || : ;;
	PID) COMPREPLY=($(cd /proc && compgen -d -X '*[!0-9]*' -- "$cur")) || : ;;
	*) return 1 ;;
	esac
}

_nmiwatch() {
	local cur prev words cword i help usage options program=${1/#\~\//$HOME/}
	_init_completion || return

	if ((cword == 1)); then
		COMPREPLY=($(compgen -W "--help --version $("$program" --help 2>/dev/null |
			sed -n '/^Examples/q; s/^  \([a-z]\+\) .*/\1/p')" -- "$cur"))
		return
	fi
	help=$("$program" "${words[1]}" --help 2>/dev/null)
	usage=${help%%$'\n\n'*}
	for ((i = 2; i < cword; i++)); do
		if [[ ${words[i]} == -- && $usage == *'[-- COMMAND]' ]]; then
			_command_offset $((i + 1))
			return
		fi
	done

	# An option's line begins "  -o FILE", "  --seen FILE" or "  -s, --seen FILE".
	if [[ $prev == -* && $help =~ $'\n  '(-.,\ )?"$prev"(,\ --[-a-z]+)?\ ([A-Z]+) ]]; then
		_nmiwatch_argument "${BASH_REMATCH[3]}"
		return 0
	fi
	# The usage ends with the operands, as in "[FILE]...".
	if [[ $cur != -* && $usage =~ \[([A-Z]+)\][.]*$ ]]; then
		_nmiwatch_argument "${BASH_REMATCH[1]}" && return
	fi
	options=$(grep -oE -- '[[ ]--?[a-zA-Z][-a-z]*' <<<"$usage" | cut -c 2-)
	COMPREPLY=($(compgen -W "$options --help" -- "$cur"))
}

complete -F _nmiwatch nmiwatch
