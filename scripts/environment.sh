# Sourced by the scripts beside it. `prepare EXTRA` installs Likewise in .venv, and sets $bin.
prepare() {
    unset PYTHONDONTWRITEBYTECODE  # modules are compiled on first use, and must be kept
    venv=${LIKEWISE_VENV:-$root/.venv}
    if [ ! -e "$venv/pyvenv.cfg" ]; then
        for python in python3 python python3.13 python3.12 python3.11 ""; do
            [ -n "$python" ] || { echo "Likewise needs Python 3.11 or later." >&2; exit 1; }
            "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && break
        done
        "$python" -m venv "$venv"
    fi
    bin=$venv/bin
    [ -d "$bin" ] || bin=$venv/Scripts
    if ! cmp -s "$root/pyproject.toml" "$venv/installed-$1"; then
        echo "Installing Likewise in $venv, once." >&2
        (cd "$root" && "$bin/python" -m pip install --quiet --prefer-binary --no-compile --disable-pip-version-check -e ".[$1]" >&2)
        cp "$root/pyproject.toml" "$venv/installed-$1"
    fi
}
