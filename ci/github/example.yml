# A workflow for a relay's repository, with relaycheck as a submodule or a copy in the folder relaycheck/.
name: Conformance
on: [push, pull_request]

jobs:
  relaycheck:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2]
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true
      # Build the relay here.
      - uses: ./relaycheck/ci/github
        with:
          launch: ./my-relay --port {port}
          max-players: 16
          shard: ${{ matrix.shard }}/2
