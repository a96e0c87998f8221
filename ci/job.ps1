# What ci/job is, for Windows. It builds nothing, so RELAYCHECK_PROGRAM must name relaycheck.exe.
$ErrorActionPreference = 'Stop'

if (-not $env:RELAYCHECK_LAUNCH -or -not $env:RELAYCHECK_PROGRAM) {
    [Console]::Error.WriteLine('job: set RELAYCHECK_PROGRAM to relaycheck.exe, and RELAYCHECK_LAUNCH to the ' +
        'command that starts the relay, with {port}')
    exit 2
}
$reports = if ($env:RELAYCHECK_REPORTS) { $env:RELAYCHECK_REPORTS } else { 'relaycheck-reports' }
$options = '--launch', $env:RELAYCHECK_LAUNCH, '--save', "$reports/captures"
$files = [ordered]@{ '--json' = 'report.json'; '--junit' = 'junit.xml'; '--html' = 'report.html' }
foreach ($option in $files.Keys) {
    $path = "$reports/$($files[$option])"
    $options += $option, $path
    # A run that cannot start leaves old reports alone, and they would be published as its own.
    if (Test-Path -LiteralPath $path) { Remove-Item -LiteralPath $path }
}
if ($env:RELAYCHECK_MAX_PLAYERS) { $options += '--max-players', $env:RELAYCHECK_MAX_PLAYERS }
if ($env:RELAYCHECK_SHARD) { $options += '--shard', $env:RELAYCHECK_SHARD }
if ($env:RELAYCHECK_KNOWN_FAILURES) { $options += '--known-failures', $env:RELAYCHECK_KNOWN_FAILURES }
$options += @(-split "$env:RELAYCHECK_OPTIONS")

& $env:RELAYCHECK_PROGRAM run @options @args
exit $LASTEXITCODE
