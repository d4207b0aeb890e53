# Pushing a tag such as v0.2.0 makes a release, which holds the packages and the saved container
# image. Started by hand, the workflow builds and tests the same files, and publishes nothing.
#
# To push the image to a registry too, set the repository variable RAILYARD_IMAGE_REPOSITORY to
# HOST/OWNER/NAME. The secrets REGISTRY_USER and REGISTRY_PASSWORD log in there; without them, the
# workflow's own token does, which suits GitHub's registry.
name: release
on:
  push:
    tags: ["v*"]
  workflow_dispatch:
permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        # A package works only on the release that built it, because their libraries differ.
        base: ["debian:12", "debian:13", "ubuntu:24.04", "ubuntu:26.04"]
    env:
      BASE: ${{ matrix.base }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Build the packages, and an image that holds them
        run: |
          docker build --build-arg BASE --target packages --output packages .
          docker build --build-arg BASE --tag railyard .
      - name: Run the demo without privileges or network
        run: docker run --rm --network none --cap-drop ALL --security-opt no-new-privileges railyard
      - name: Check that the tag names this version
        if: github.ref_type == 'tag'
        run: |
          version=$(dpkg-deb --field packages/railyard_*.deb Version)
          if [ "$GITHUB_REF_NAME" != "v$version" ]; then
            echo "::error::The tag is $GITHUB_REF_NAME, but CMakeLists.txt says $version."
            exit 1
          fi
      - name: Name the package for its distribution
        run: |
          mkdir dist
          package=$(basename packages/railyard_*.deb .deb)
          mv "packages/$package.deb" "dist/${package}_${BASE/:/-}.deb"
      - name: Keep one guest and one image, which serve every distribution
        if: matrix.base == 'debian:13'
        run: |
          mv packages/railyard-guest_*.deb dist
          docker save railyard | gzip >dist/railyard-image.tar.gz
      - uses: actions/upload-artifact@v4
        with:
          name: dist-${{ strategy.job-index }}
          path: dist
          compression-level: 0

  publish:
    if: github.event_name == 'push'
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: write
      packages: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - name: Push the image
        if: vars.RAILYARD_IMAGE_REPOSITORY != ''
        env:
          REPOSITORY: ${{ vars.RAILYARD_IMAGE_REPOSITORY }}
          REGISTRY_USER: ${{ secrets.REGISTRY_USER || github.actor }}
          REGISTRY_PASSWORD: ${{ secrets.REGISTRY_PASSWORD || github.token }}
        run: |
          docker login "${REPOSITORY%%/*}" --username "$REGISTRY_USER" --password-stdin \
            <<<"$REGISTRY_PASSWORD"
          docker load --input dist/railyard-image.tar.gz
          for tag in "${GITHUB_REF_NAME#v}" latest; do
            docker tag railyard "$REPOSITORY:$tag"
            docker push "$REPOSITORY:$tag"
          done
      - name: Make the release
        working-directory: dist
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum -- *.deb *.tar.gz >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes ./*
