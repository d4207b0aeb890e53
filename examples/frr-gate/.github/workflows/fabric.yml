# The repository variable RAILYARD_IMAGE names Railyard's container image in your registry.
name: fabric
on: pull_request
permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-latest
    container:
      image: ${{ vars.RAILYARD_IMAGE }}
      # The image's own user could not write to the runner's folders. Railyard needs no root.
      options: --user root
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: target
      - uses: actions/cache@v4
        with:
          path: ~/.cache/railyard
          key: railyard-${{ github.event.pull_request.base.sha }}
          restore-keys: railyard-
      - name: Gate
        run: ./gate target
      - name: Summary
        if: always()
        run: |
          if [ -f results/change/summary.md ]; then
            cat results/change/summary.md >>"$GITHUB_STEP_SUMMARY"
          fi
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: fabric-results
          path: results
