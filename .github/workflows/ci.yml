name: ci
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    container:
      image: golang:1.26-bookworm
      options: --privileged # the tests record, and make namespaces and BPF programs
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # release/check installs from the history
      - run: git config --global --add safe.directory '*'
      - run: .ci/run
