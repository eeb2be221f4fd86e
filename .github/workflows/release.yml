name: Release

on:
  push:
    tags: ["v[0-9]*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    env:
      RUSTUP_TOOLCHAIN: "1.95"
      ABOARD_RELEASES_URL: ${{ github.api_url }}/repos/${{ github.repository }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      # `aboard upgrade` refuses an archive whose program has another version than the tag.
      - name: Check that the tag is the crate's version
        run: grep -x "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - run: make dist test-dist
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: target/dist/aboard-*.tar.gz
          if-no-files-found: error

  publish:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write
    env:
      IS_PRERELEASE: ${{ contains(github.ref_name, '-') }}
      HAS_NPM_TOKEN: ${{ secrets.NPM_TOKEN != '' }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - run: sha256sum aboard-*.tar.gz >SHA256SUMS
        working-directory: dist
      - run: scripts/dist-npm dist
      - name: Publish on GitHub
        env:
          GH_TOKEN: ${{ github.token }}
        run: >
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes --prerelease="$IS_PRERELEASE"
          dist/aboard-*.tar.gz dist/SHA256SUMS install.sh dist/npm/*.tgz
      - name: Publish on npm
        if: env.HAS_NPM_TOKEN == 'true' && env.IS_PRERELEASE == 'false'
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
        # The platforms' packages go first, so that nobody installs `aboard` without its program.
        run: |
          registry=$(npm config get registry)
          npm config set "${registry#https:}:_authToken" "$NPM_TOKEN"
          for package in ./dist/npm/aboard-{darwin,linux}-*.tgz "./dist/npm/aboard-${GITHUB_REF_NAME#v}.tgz"; do
            npm publish "$package"
          done
