package session

import (
	"agent-kernel/internal/host"
	"agent-kernel/internal/shell/cmdline"
	"agent-kernel/internal/text/errorlog"
)

// outcomeOf says how the event's command ended. Hosts cut long output, and what they cut may be the error:
// so a pass is never inferred from a part, and a failure teaches nothing unless its error is in the part at hand.
func (call *Call) outcomeOf(line cmdline.Line) cmdline.Result {
	t := call.Event.Tool
	if t.Ending == host.Unfinished {
		return cmdline.Result{}
	}
	var exitCode *int
	if t.Ending == host.Exited {
		exitCode = &t.ExitCode
	}

	output := t.Output
	extent := t.Extent
	plainlyPassed := exitCode != nil && *exitCode == 0 && !line.Hidden && !line.Echoed
	if t.Saved.Path != "" && !plainlyPassed {
		output, extent = t.FullOutput()
		output = call.Secrets.Mask(output)
	}
	if extent == host.EndMissing && line.Echoed { // the exit code was on the last line
		line.Echoed = false
		line.Hidden = true
	}

	result := line.Judge(exitCode, output)
	switch result.Outcome {
	case cmdline.Passed:
		if call.isOutdatedJob() { // it would be credited to an edit that it never saw
			result.Outcome = cmdline.Unclear
		}
	case cmdline.SeemsPassed:
		if extent != host.AsGiven || host.WasTruncated(output) || call.isOutdatedJob() {
			result.Outcome = cmdline.Unclear
		}
	case cmdline.Failed:
		if extent != host.AsGiven && !errorlog.Parse(result.Output).HasErrors() {
			result.Outcome = cmdline.Unclear
		}
	}
	return result
}

// Log returns the output of the event's command, read once.
func (call *Call) FailureLog() errorlog.Log {
	return Once(call, "failure log", func() errorlog.Log {
		return errorlog.Read(call.OwnSecrets(), call.CommandOutcome().Output)
	})
}
