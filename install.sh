#!/bin/sh
# Installs aboard from a release: both programs, the man pages and the shell completions.
#
#   sh install.sh [FOLDER | URL]
#
# The folder or URL holds SHA256SUMS and this platform's archive. By default it is the folder of this script.
# PREFIX is ~/.local unless you set it.
set -eu

fail() {
    echo "install.sh: $*" >&2
    exit 1
}

fetch() {
    case $from in
    https://*) curl --fail --silent --show-error --location --proto '=https' --output "$work/$1" "${from%/}/$1" ;;
    *://*) fail "$from is not HTTPS" ;;
    *) cp -- "$from/$1" "$work/$1" ;;
    esac || fail "there is no $1 at $from"
}

sha256() {
    if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -d ' ' -f 1
}

main() {
    from=${1:-$(dirname -- "$0")}
    prefix=${PREFIX:-${HOME:?}/.local}
    platform=$(uname -sm | sed 's/^Linux /linux-/; s/^Darwin /macos-/; s/arm64$/aarch64/')
    archive=aboard-$platform.tar.gz

    mkdir -p "$prefix/bin"
    # Beside the programs, since a rename crosses no file system and /tmp may allow no program to run.
    work=$(mktemp -d "$prefix/bin/.aboard-XXXXXX")
    trap 'rm -rf "$work"' EXIT
    trap 'exit 1' HUP INT TERM

    fetch SHA256SUMS
    fetch "$archive"
    tr -d '\r' <"$work/SHA256SUMS" | grep -qi "$(sha256 <"$work/$archive") [ *]$archive *\$" ||
        fail "$archive does not match its checksum in SHA256SUMS. Nothing was installed"
    tar -xzof "$work/$archive" -C "$work"
    version=$(ABOARD_NO_UPDATE_CHECK=1 "$work/aboard/bin/aboard" version) ||
        fail "this build does not run here. Nothing was installed; build it from source instead"

    mkdir -p "$prefix/share"
    cp -R "$work/aboard/share/." "$prefix/share/"
    # By a rename, so that a hook which starts meanwhile runs one whole program or the other.
    mv -f "$work/aboard/bin/aboard-launcher-herdr" "$work/aboard/bin/aboard" "$prefix/bin/"

    echo "Installed $version in $prefix/bin."
    # The first release's archive has none.
    [ ! -f "$work/aboard/offer-path" ] || sh "$work/aboard/offer-path" "$prefix/bin"
    echo "Next: aboard init"
}

# Last, so that a download which is cut short runs nothing.
main "$@"
