#!/usr/bin/env bash
# Sets up .venv when needed, then:
#   ./run.sh                     shows the spans of a sample article
#   ./run.sh FILE [OPTION...]    shows those of your file (- is standard input)
#   ./run.sh test [OPTION...]    runs the tests
#   ./run.sh train [OPTION...]   downloads the PTC corpus and trains into runs/base
#   ./run.sh detect|compare|review|label|serve|fit|evaluate|score|push|export ...   runs that command
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
venv=${PROPAGANDA_VENV:-$root/.venv}

install() {
    local stamp=$venv/installed-${1//,/-} wanted
    wanted=$(cat "$root/setup.cfg" "$root/constraints.txt" <(echo "$root") | cksum)
    if [[ -f $stamp && $(<"$stamp") == "$wanted" ]]; then
        return
    fi
    local python=${PYTHON:-python3}
    if [[ ! -x $venv/bin/pip ]] && ! "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11, 4))'; then
        echo "This needs Python 3.11.4 or later. Set PYTHON to one, as in PYTHON=python3.12." >&2
        exit 1
    fi
    echo "Installing into $venv. The first time, this takes a few minutes." >&2
    [[ -x $venv/bin/pip ]] || "$python" -m venv "$venv"
    (cd "$root" && "$venv/bin/pip" install --quiet --disable-pip-version-check \
        --constraint constraints.txt --editable ".[$1]" </dev/null >&2)
    echo "$wanted" >"$stamp"
}

case ${1-} in
test)
    install all,dev
    cd "$root"
    exec "$venv/bin/python" -m pytest "${@:2}"
    ;;
train)
    install all
    download=(--data "$root/data/ptc" --download-ptc)
    for option in "${@:2}"; do
        [[ $option == --data || $option == --data=* ]] && download=()
    done
    exec "$venv/bin/propaganda" train ${download[@]+"${download[@]}"} \
        --output "$root/runs/base" "${@:2}"
    ;;
detect | compare | review | label | serve | fit | evaluate | score | push | export | -h | --help | --version)
    install all
    exec "$venv/bin/propaganda" "$@"
    ;;
*)
    install all
    exec "$venv/bin/propaganda" detect "${@:-$root/propaganda_detection/sample.txt}"
    ;;
esac
