# shellcheck shell=bash
# Sourced by other scripts: installs OpenCL drivers where no other program finds them, so that the
# machine's own list of devices stays as it is.

# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

ensure_toolchain
drivers=$(target_folder)/drivers

# unpack_debian PACKAGE: installs what it depends on, and unpacks it in $drivers/PACKAGE.
unpack_debian() {
    local package=$1 folder=$drivers/$1 as_root=(env)
    [ -e "$folder/complete" ] && return
    has apt-get || fail "this needs Debian's package $package, and so apt."
    [ "$(id -u)" = 0 ] || as_root=(sudo)
    echo "Unpacking $package in $folder" >&2
    rm -rf "$folder" && mkdir -p "$folder"
    "${as_root[@]}" apt-get update -qq >&2 || true
    (cd "$folder" && apt-get download -qq -o APT::Sandbox::User=root "$package") >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get satisfy -y -qq --no-install-recommends \
        "$(dpkg-deb --field "$folder"/*.deb Depends)" >/dev/null ||
        fail "could not install what $package depends on."
    dpkg-deb --extract "$folder"/*.deb "$folder"
    rm "$folder"/*.deb
    touch "$folder/complete"
}

# unpack_suite SUITE[/ARCHITECTURE] PACKAGE...: unpacks these from a release of Debian, with all that
# they need down to the C library, in the folder of that name in $drivers. Nothing is installed.
unpack_suite() {
    local folder=$drivers/$1 suite architecture mirror package
    IFS=/ read -r suite architecture <<<"$1"
    [ "$(cat "$folder/complete" 2>/dev/null)" = "${*:2}" ] && return
    has apt-get || fail "this needs packages of Debian $1, and so apt."
    # shellcheck disable=SC1091,SC2016
    mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' "Component: main" \
        "Release: $(source /etc/os-release && echo "$VERSION_CODENAME")" | sed -n 1p)
    [ -n "$mirror" ] || fail "apt's sources name no mirror of Debian."
    echo "Unpacking ${*:2} of Debian $1 in $folder" >&2

    local apt=$folder/apt
    rm -rf "$folder" && mkdir -p "$apt"/{lists,archives}/partial "$apt/sources" && touch "$apt/status"
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main" >"$apt/sources/only.list"
    local apart=(-qq -o APT::Sandbox::User=root -o Acquire::Languages=none -o "Dir::Cache=$apt"
        -o "Dir::State::Lists=$apt/lists" -o "Dir::State::status=$apt/status"
        -o Dir::Etc::SourceList=/dev/null -o "Dir::Etc::SourceParts=$apt/sources")
    [ -z "$architecture" ] || apart+=(-o "APT::Architecture=$architecture" -o "APT::Architectures=$architecture")
    apt-get "${apart[@]}" update >&2
    apt-get "${apart[@]}" install -y --download-only --no-install-recommends "${@:2}" >/dev/null
    for package in "$apt"/archives/*.deb; do dpkg-deb --extract "$package" "$folder"; done
    rm -r "$apt"
    echo "${*:2}" >"$folder/complete"
}

# unpack_conda PACKAGE VERSION [OPTION...]: installs it, with all that it needs, in $drivers/PACKAGE.
unpack_conda() {
    local folder=$drivers/$1
    [ -e "$folder/complete" ] && return
    has micromamba || fail "conda-forge's $1 is installed with micromamba, which is missing." \
        "Put micromamba on the PATH, then run this again."
    echo "Installing $1 $2 in $folder" >&2
    rm -rf "$folder"
    micromamba create --yes --quiet --prefix "$folder" --override-channels --channel conda-forge "$1=$2" "${@:3}" >&2
    touch "$folder/complete"
}

# The folder of an unpacked Debian package's libraries.
debian_libraries() {
    echo "$drivers/$1/usr/lib/$(cc -print-multiarch)"
}
