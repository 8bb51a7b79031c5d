#compdef bough
# Completions for bough, in zsh. Source this file, or save it as _bough in a directory of $fpath.

_bough() {
  local output offer value lead=''
  local -a offers
  output=$(command bough --complete "${(@Q)words[2,CURRENT-1]}" "${(Q)PREFIX}" 2>/dev/null)
  local -i wants_files=$(($? == 3)) result=1
  [[ $PREFIX == --*=* ]] && compset -P 1 '*=' && lead=$IPREFIX
  for offer in ${(f)output}; do
    value=${${offer%%$'\t'*}#$lead}
    # _describe splits at the first bare colon, and takes one level of backslashes away.
    value=${${value//\\/\\\\}//:/\\:}
    [[ $offer == *$'\t'* ]] && value+=:${${offer#*$'\t'}//\\/\\\\}
    offers+=("$value")
  done
  _describe -V bough offers && result=0
  ((wants_files)) && _files && result=0
  return result
}

if [[ $funcstack[1] == _bough ]]; then
  _bough "$@"
else
  (($+functions[compdef])) || { autoload -Uz compinit && compinit -i }
  compdef _bough bough
fi
