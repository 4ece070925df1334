name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+*"]

permissions:
  contents: read

concurrency: release

env:
  TAG: ${{ github.ref_name }}

jobs:
  test:
    uses: ./.github/workflows/ci.yml

  publish:
    needs: test
    runs-on: ubuntu-latest
    timeout-minutes: 45
    permissions:
      contents: write
      packages: write
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-go@v7
        with:
          go-version: "1.27"
          check-latest: true
          cache: false # what is released owes nothing to an earlier job
      - run: .ci/release archives "$TAG" dist
      - name: Push the image
        env:
          TOKEN: ${{ github.token }}
        run: |
          buildah login --username "$GITHUB_ACTOR" --password-stdin ghcr.io <<<"$TOKEN"
          .ci/release image "$TAG" dist "ghcr.io/${GITHUB_REPOSITORY,,}"
      - name: Create the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$TAG" dist/* --verify-tag --generate-notes --prerelease=${{ contains(github.ref_name, '-') }}

  # This job has no login: it moves the tag only to what anyone can download.
  point:
    needs: publish
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write
    env:
      URL: ${{ github.server_url }}/${{ github.repository }}/releases/download/${{ github.ref_name }}
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
      - name: Download as a user would
        run: |
          curl --fail --location --retry 3 --create-dirs --output-dir dist --remote-name-all "$URL"/{checksums,image}.txt
          buildah manifest inspect "$(cat dist/image.txt)"
      - name: Move the major tag
        run: |
          git config --global user.name 'github-actions[bot]'
          git config --global user.email 'github-actions[bot]@users.noreply.github.com'
          .ci/release point "$TAG" dist "$URL" >refs
          xargs git push --atomic origin <refs
