# Puts this bundle in your Start menu, and lets it open .forewave projects. -Remove undoes that.
param([switch]$Remove)
$ErrorActionPreference = 'Stop'
$program = Join-Path (Split-Path $PSScriptRoot) 'forewave-window.exe'
$classes = 'HKCU:\Software\Classes'
$link = Join-Path ([Environment]::GetFolderPath('Programs')) 'Forewave.lnk'

if ($Remove) {
    Remove-Item "$classes\.forewave", "$classes\Forewave.Project", $link -Recurse -ErrorAction Ignore
    return
}
New-Item "$classes\.forewave" -Value 'Forewave.Project' -Force | Out-Null
New-Item "$classes\Forewave.Project" -Value 'Forewave project' -Force | Out-Null
New-Item "$classes\Forewave.Project\DefaultIcon" -Value "$program,0" -Force | Out-Null
New-Item "$classes\Forewave.Project\shell\open\command" -Value "`"$program`" `"%1`"" -Force | Out-Null
$shortcut = (New-Object -ComObject WScript.Shell).CreateShortcut($link)
$shortcut.TargetPath = $program
$shortcut.Save()
