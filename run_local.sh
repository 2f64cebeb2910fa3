#!/usr/bin/env bash
# ./run_local.sh            runs the five jobs on the sample in examples/
# ./run_local.sh test ...   runs the tests, and passes any other arguments to pytest
# ./run_local.sh ARGS...    runs `beamcount ARGS...`
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
python=$root/.venv/bin/python

find_python() {
  for candidate in ${PYTHON:+"$PYTHON"} python3 python3.{14,13,12,11}; do
    "$candidate" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null &&
      echo "$candidate" && return
  done
  echo "run_local.sh: beamcount needs Python 3.11 or later; name one in PYTHON" >&2
  return 1
}

# Installs once, and again if setup.py has changed or the checkout has moved.
install() {
  local stamp=$root/.venv/installed$1 state
  state="$root $(cksum <"$root/setup.py")"
  [[ $(cat "$stamp" 2>/dev/null) == "$state" ]] && return
  echo "Installing beamcount$1 into $root/.venv" >&2
  if ! "$python" -m pip --version >/dev/null 2>&1; then
    local base
    base=$(find_python)
    "$base" -m venv --clear "$root/.venv"
  fi
  (cd "$root" && "$python" -m pip install --quiet --editable ".$1" </dev/null >&2)
  echo "$state" >"$stamp"
}

demonstrate() {
  printf '\n$ beamcount %s\n' "$*"
  "$python" .venv/bin/beamcount "$@"
}

if [[ ${1-} == test ]]; then
  install '[test]'
  cd "$root"
  exec "$python" -m pytest --numprocesses auto "${@:2}"
fi
install ''
(($#)) && exec "$python" "$root/.venv/bin/beamcount" "$@"

cd "$root"
demonstrate words examples/harbour.txt --top 5
demonstrate bigrams examples/harbour.txt --top 5
demonstrate wordlist examples/harbour.txt --wordlist examples/wordlist.txt
demonstrate keywords examples/tags.txt
demonstrate chars examples/harbour.txt
