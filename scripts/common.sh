# shellcheck shell=bash
# Sourced by every script: stops at the first error, and moves to the repository's root.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Another python3 may come first on PATH, without Debian's packages.
export PYTHON=/usr/bin/python3

# install_packages LIST...: installs whichever of the listed Debian packages are missing.
install_packages() {
    local package missing=() as_root=()
    while read -r package; do
        [[ $(dpkg-query -W -f '${db:Status-Status} ' "$package" 2>/dev/null) == installed* ]] ||
            missing+=("$package")
    done < <(sed -e 's/ *#.*//' -e '/^$/d' "$@" | sort -u)
    ((${#missing[@]})) || return 0
    if ! command -v apt-get >/dev/null; then
        echo "No apt-get here; make sure that you have the equivalents of: ${missing[*]}" >&2
        return 0
    fi
    echo "Installing ${missing[*]}" >&2
    ((EUID == 0)) || as_root=(sudo)
    local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive
        apt-get -qq -o DPkg::Lock::Timeout=300)
    "${apt[@]}" update >&2
    "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >&2
}

# quietly COMMAND...: shows the command's output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) || {
        echo "$output" >&2
        return 1
    }
}

# build FOLDER TARGET [CMAKE_OPTION...]
build() {
    quietly cmake -S . -B "$1" "${@:3}"
    quietly cmake --build "$1" --target "$2" --parallel "$(nproc)"
}

# analyse_cohort ENDOFIT [OPTION...]
analyse_cohort() {
    "$1" fit - --outcome 'ldl ~ age + sex + race + bmi + diabetes + smoking' \
        --treatment 'statin ~ insured + risk_history + education' "${@:2}" <examples/cohort.csv
}

# Sets $scratch to a new folder that is removed when the script ends.
make_scratch() {
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
}
