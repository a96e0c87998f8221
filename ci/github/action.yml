name: relaycheck
description: Tests a Commonwealth Online relay against the protocol's rules.

inputs:
  launch:
    description: The shell command that starts the relay, with {port} for its port.
    required: true
  max-players:
    description: The relay's capacity. Without it, the scenarios about capacity are skipped.
    default: ""
  shard:
    description: The part to play, as I/N.
    default: ""
  known-failures:
    description: A file that lists the cases and rules that are known to fail.
    default: ""
  options:
    description: Further options and selectors of `relaycheck run`, separated by spaces.
    default: ""
  reports:
    description: The folder for the reports, which is kept as an artifact.
    default: relaycheck-reports
  program:
    description: A relaycheck that is already built. Windows needs it; on Linux, the action otherwise builds one.
    default: ""

runs:
  using: composite
  steps:
    - name: Run relaycheck
      if: runner.os != 'Windows'
      shell: bash
      env:
        RELAYCHECK_PROGRAM: ${{ inputs.program }}
        RELAYCHECK_LAUNCH: ${{ inputs.launch }}
        RELAYCHECK_MAX_PLAYERS: ${{ inputs.max-players }}
        RELAYCHECK_SHARD: ${{ inputs.shard }}
        RELAYCHECK_KNOWN_FAILURES: ${{ inputs.known-failures }}
        RELAYCHECK_OPTIONS: ${{ inputs.options }}
        RELAYCHECK_REPORTS: ${{ inputs.reports }}
      run: '"$GITHUB_ACTION_PATH/../job" --annotations --summary "$GITHUB_STEP_SUMMARY"'
    - name: Run relaycheck on Windows
      if: runner.os == 'Windows'
      shell: pwsh
      env:
        RELAYCHECK_PROGRAM: ${{ inputs.program }}
        RELAYCHECK_LAUNCH: ${{ inputs.launch }}
        RELAYCHECK_MAX_PLAYERS: ${{ inputs.max-players }}
        RELAYCHECK_SHARD: ${{ inputs.shard }}
        RELAYCHECK_KNOWN_FAILURES: ${{ inputs.known-failures }}
        RELAYCHECK_OPTIONS: ${{ inputs.options }}
        RELAYCHECK_REPORTS: ${{ inputs.reports }}
      run: '& "$env:GITHUB_ACTION_PATH/../job.ps1" --annotations --summary $env:GITHUB_STEP_SUMMARY'
    - name: Keep the reports
      if: ${{ !cancelled() }}
      uses: actions/upload-artifact@v4
      with:
        name: relaycheck-${{ github.job }}-${{ strategy.job-index }}
        path: ${{ inputs.reports }}
        overwrite: true
