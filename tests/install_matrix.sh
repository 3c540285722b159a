#!/usr/bin/env bash
# Install a built wheel and a git URL outside the checkout and run the main job, on each Python
# that is named; then run the tests on the lowest versions that pyproject.toml allows. Needs uv.
#
#   tests/install_matrix.sh python3.11 python3.12 python3.13
set -euo pipefail
project="$(cd "$(dirname "$0")/.." && pwd)"
scratch="$(mktemp -d)"
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
cp "$project/docs/examples/diabetes_scores.csv" .
uv build -q --wheel --out-dir . "$project"

for python in "$@"; do
    for source in ./certcp-*.whl "git+file://$project"; do
        uv venv -q --clear --python "$python" env
        uv pip install -q --python env "$source"
        audit=(env/bin/certcp audit diabetes_scores.csv --alpha 0.1 --threshold 102)
        "${audit[@]}" --certificate claim.json | grep '^VALID'
        env/bin/certcp verify claim.json claim.scores.csv | grep '^VALID'
        { "${audit[@]}" --html page.html 2>&1 || true; } | grep -F 'pip install ".[report]"'
        echo "ok: $(env/bin/python -V), $source"
    done
done

uv venv -q --clear --python "$1" env
uv pip install -q --python env --resolution lowest-direct -r "$project/pyproject.toml" --extra dev
uv pip install -q --python env --no-deps ./certcp-*.whl
cd "$project"
"$scratch/env/bin/python" -m pytest -q -n auto
