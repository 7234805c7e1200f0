# shellcheck shell=bash
# Sourced by the scripts that compile for other systems: gets Rust's libraries for those.

# shellcheck source=scripts/drivers.sh
source "$(dirname "${BASH_SOURCE[0]}")/drivers.sh"

# add_targets TARGET...: fails if one is missing, and rustup cannot add it.
add_targets() {
    local target
    for target; do
        [ -d "$(rustc --print target-libdir --target "$target")" ] || rustup target add "$target" || return
    done
}

conda_targets=(x86_64-pc-windows-msvc aarch64-apple-darwin aarch64-unknown-linux-gnu)

# Changes to conda-forge's Rust, which has those targets, and the source from which to build others.
use_conda_rust() {
    local version=1.94.0 parts=(rust-src rust-std-x86_64-unknown-linux-gnu "${conda_targets[@]/#/rust-std-}")
    echo "warning: rustup could not add the targets, so this uses Rust $version from conda-forge." >&2
    unpack_conda rust $version --no-deps "${parts[@]/%/=$version}"
    PATH=$drivers/rust/bin:$PATH
}
