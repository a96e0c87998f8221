# shellcheck shell=bash
# Shared by the scripts in this folder. Its messages go to standard error.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
JOBS=$(getconf _NPROCESSORS_ONLN)
# shellcheck disable=SC2034 # used by the scripts that source this file
BUILD_PACKAGES=(gcc libc6-dev make cmake libcjson-dev libuv1-dev zlib1g-dev)
# shellcheck disable=SC2034
PYTEST_PACKAGES=(python3-pytest python3-pytest-xdist python3-hypothesis python3-yaml python3-jsonschema)

say() {
    printf '%s: %s\n' "${0##*/}" "$*" >&2
}

give_up() {
    say "$@"
    exit 2
}

# Prints the first python3 that can import the given modules. The first on PATH may be a build that
# doesn't see the system's packages.
python_with() {
    local candidate
    while read -r candidate; do
        if "$candidate" -c 'import sys; [__import__(name) for name in sys.argv[1:]]' "$@" 2>/dev/null; then
            echo "$candidate"
            return
        fi
    done < <(type -ap python3)
    return 1
}

pytest_python() {
    python_with pytest xdist hypothesis yaml jsonschema
}

have_header() {
    "${CC:-cc}" -E -x c - <<<"#include <$1>"
}

# Looks for what a package gives, so that a copy from elsewhere counts too.
have_package() {
    case $1 in
    gcc) command -v "${CC:-cc}" ;;
    libc6-dev) have_header stdio.h ;;
    libcjson-dev) have_header cjson/cJSON.h ;;
    zlib1g-dev) have_header zlib.h ;;
    libuv1-dev) have_header uv.h ;;
    afl++) command -v afl-clang-fast ;;
    time) type -P time ;;
    llvm) command -v llvm-cov ;;
    libclang-rt-dev) clang -fsanitize=address -x c -o /dev/null - <<<'int main(void) { return 0; }' ;;
    libcmocka-dev) have_header cmocka.h ;;
    python3-pytest | python3-pytest-xdist | python3-hypothesis | python3-yaml | python3-jsonschema) pytest_python ;;
    *) command -v "$1" || [[ $(dpkg-query -W -f '${db:Status-Status}' "$1") == installed ]] ;;
    esac >/dev/null 2>&1
}

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

can_install() {
    command -v apt-get >/dev/null && { ((EUID == 0)) || command -v sudo >/dev/null; }
}

# Installs those of the given Debian or Ubuntu packages that are missing, or exits with status 2.
install_missing() {
    local package missing=()
    for package; do
        have_package "$package" || missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0
    if can_install; then
        say "installing ${missing[*]}"
        # One unreachable source fails the update, though the others may have all that is needed.
        as_root apt-get update -qq >&2 || say "apt-get update failed; trying the package lists at hand"
        as_root env DEBIAN_FRONTEND=noninteractive \
            apt-get install -qq --no-install-recommends "${missing[@]}" >&2 && return
    fi
    give_up "cannot install these Debian/Ubuntu packages; install them or their equivalents: ${missing[*]}"
}

# Shows a command's output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) && return
    printf '%s\n' "$output" >&2
    return 1
}

# from_conda_forge FOLDER PACKAGE...: for what Debian lacks. Without micromamba, the tests that need it are skipped.
from_conda_forge() {
    if [[ ! -d $1/conda-meta ]] && command -v micromamba >/dev/null; then
        quietly micromamba create -y -p "$1" -c conda-forge "${@:2}" || say "cannot install ${*:2}"
    fi
}

# configure FOLDER [CMAKE OPTION...], with the folder relative to the project's root.
configure() {
    quietly cmake -S "$ROOT" -B "$ROOT/$1" "${@:2}" || give_up "cannot configure $1/"
}

# compile FOLDER [BUILD OPTION...]
compile() {
    say "building in $1/"
    quietly cmake --build "$ROOT/$1" --parallel "$JOBS" "${@:2}" || give_up "the build failed"
}
