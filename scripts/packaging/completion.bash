# Completion for pmcinject. Commands, options and events come from the command itself.
# shellcheck shell=bash disable=SC2207 # compgen's output is split into words on purpose

# _pmcinject_item WORDS: completes the last item of the comma list in $cur.
_pmcinject_item() {
    local last=${cur##*,}
    COMPREPLY=($(compgen -P "${cur%"$last"}" -W "$1" -- "$last"))
    __ltrim_colon_completions "$cur"
}

# Prints where the program that `run` is to start stands among the words, if it has begun.
_pmcinject_program_at() {
    local i
    for ((i = 2; i <= COMP_CWORD; i++)); do
        case ${COMP_WORDS[i - 1]},${COMP_WORDS[i]} in
        --,*) ;;
        *,-* | *,[:=] | [:=],* | -[efmor],*) continue ;;
        --events,* | --functions,* | --markers,* | --output,* | --repeat,* | --format,*) continue ;;
        esac
        echo "$i"
        return
    done
}

_pmcinject() {
    # shellcheck disable=SC2034 # _init_completion sets them all
    local cur prev words cword split program_at=
    _init_completion -s -n : || return
    [[ ${words[1]} != run ]] || program_at=$(_pmcinject_program_at)
    if [[ $program_at ]]; then
        _command_offset "$program_at"
        return
    fi
    ((cword > 1)) || prev=COMMAND
    case "$prev $cur" in
    COMMAND\ -*) COMPREPLY=($(compgen -W "--help --version" -- "$cur")) ;;
    COMMAND\ *) _pmcinject_item "$("$1" --help | sed -n '/^Commands/,/^$/s/^  \([a-z]*\).*/\1/p')" ;;
    -e\ * | --events\ *) _pmcinject_item "$("$1" list --names 2>/dev/null)" ;;
    -m\ * | --markers\ *) _pmcinject_item "papi likwid openmp" ;;
    --format\ *) _pmcinject_item "text json jsonl csv html" ;;
    -[frn]\ * | --functions\ * | --repeat\ * | --frames\ * | --fail-over\ *) ;;
    *\ -*) COMPREPLY=($(compgen -W "$("$1" "${words[1]}" --help | grep -o -- '--[a-z][a-z-]*' | sort -u)" -- "$cur")) ;;
    *) _filedir ;;
    esac
} && complete -F _pmcinject pmcinject
