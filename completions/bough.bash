# shellcheck shell=bash
# Completions for bough, in bash 3.2 and later. Names are only ever quoted here, never expanded.

# Usage: _bough_offer <text> <the quote that is open, if any>
_bough_offer() {
  local text='' char i=0
  # Most names need no quoting, and this loop is slow.
  [[ $1 == *[![:alnum:]_./=:-]* ]] || text=$1 i=${#1}
  for (( ; i < ${#1}; i++)); do
    char=${1:i:1}
    case $2$char in
      "''" | '"!') text+=$2\\$char$2 ;;
      \"[\"\$\`\\]) text+=\\$char ;;
      [\"\']? | [[:alnum:]_./=:-]) text+=$char ;;
      *) text+=\\$char ;;
    esac
  done
  # Readline closes the quote, unless the text seems to have.
  [[ $text != *"$2" ]] || text+=$2
  COMPREPLY+=("$text")
}

_bough() {
  # COMP_WORDS keeps quotes, and whether it splits at = and : depends on the version, so the line is read afresh.
  local line=${COMP_LINE:0:COMP_POINT} words=() word='' started='' quote='' escaped='' kept='' char i
  for ((i = 0; i < ${#line}; i++)); do
    # Readline replaces only $2, the end of the word.
    ((i != ${#line} - ${#2})) || kept=$word
    char=${line:i:1}
    if [[ $escaped ]]; then
      word+=$char escaped=''
    elif [[ $char == "\\" && $quote != "'" ]]; then
      escaped=1 started=1
    elif [[ $char == "$quote" ]]; then
      quote=''
    elif [[ ! $quote && $char == [\"\'] ]]; then
      quote=$char started=1
    elif [[ ! $quote && $char == [[:space:]] ]]; then
      [[ ! $started ]] || words+=("$word")
      word='' started=''
    else
      word+=$char started=1
    fi
  done
  [[ $2 ]] || kept=$word
  words+=("$word")

  local offers offer value listing=()
  offers=$(command bough --complete "${words[@]:1}" 2>/dev/null)
  (($? != 3)) || compopt -o default 2>/dev/null
  COMPREPLY=()
  while IFS= read -r offer; do
    [[ $offer && $offer == "$word"* ]] || continue
    value=${offer%%$'\t'*}
    [[ $offer != *$'\t'* ]] || printf -v offer '%-24s  %s' "$value" "${offer#*$'\t'}"
    listing+=("${offer:0:${COLUMNS:-80}-1}")
    _bough_offer "${value:${#kept}}" "$quote"
  done <<<"$offers"
  # Descriptions are for the list that a second Tab shows, from which nothing is inserted.
  [[ ${COMP_TYPE:-} != 63 || ${#listing[@]} -lt 2 ]] || COMPREPLY=("${listing[@]}")
}

# bash 3.2 cannot turn on file names for one word, so it offers them whenever nothing else fits.
if type compopt >/dev/null 2>&1; then complete -F _bough bough; else complete -o default -F _bough bough; fi
