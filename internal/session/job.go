package session

import (
	"slices"

	"agent-kernel/db"
	"agent-kernel/internal/git/worktree"
	"agent-kernel/internal/host"
	"agent-kernel/internal/shell/cmdline"
	"agent-kernel/internal/text/lists"
	"agent-kernel/internal/text/redact"
)

// runningJob is a command whose tool's call has returned, and whose result is still to come.
type runningJob struct {
	host.Job
	Subagent, CallID string `json:",omitempty"`
	Command, Dir     string
	Since            db.Time
}

const maxJobs = 8

// NoteJob is the step that remembers a command which goes on in the background.
func NoteJob(call *Call) {
	t := call.Event.Tool
	if !call.HasCommand() || call.State.Excluded {
		return
	}

	// A newer run of a command says more than an older one that ends after it.
	started := call.CommandStart()
	command, _ := redact.Storable(cmdline.Withhold(t.Command, worktree.Sensitive))
	dir, _ := redact.Storable(started.Dir)
	call.State.Jobs = slices.DeleteFunc(call.State.Jobs, func(job runningJob) bool {
		return job.ID == t.Job.ID || (job.Command == command && job.Dir == dir)
	})

	if t.Job.ID != "" {
		job := runningJob{
			Job:      t.Job,
			Subagent: call.Event.Subagent,
			CallID:   t.CallID,
			Command:  command,
			Dir:      dir,
			Since:    started.Since,
		}
		call.State.Jobs = lists.Last(append(call.State.Jobs, job), maxJobs)
	}
}

// JobResults returns a call for each of the session's jobs that has a result by now. Its event is the one that the
// host would have sent, had it waited for the command.
func (call *Call) JobResults() []*Call {
	return Once(call, "job results", func() (calls []*Call) {
		call.PeekState()
		options := call.Options
		options.Early = nil // that store is this call's

		for _, job := range call.State.Jobs {
			result := call.Event.ResultOf(job.Job, job.Since.UTC())
			if result.Ending == host.Unfinished {
				continue
			}

			late := NewCall(call.Ctx, options, host.Event{
				Host:     call.Event.Host,
				Kind:     host.AfterTool,
				Session:  call.Event.Session,
				Subagent: job.Subagent,
				Dir:      call.Event.Dir,
				Tool:     host.Tool{Action: host.Shell, CallID: job.CallID, Command: job.Command, Dir: job.Dir, Result: result},
			})
			late.job = &job
			calls = append(calls, late)
		}
		return calls
	})
}

// ClaimJob is the first step for a job's result. It skips the others if a parallel hook came first, or if the job may
// still be running and has shown no error.
func ClaimJob(call *Call) {
	i := slices.Index(call.State.Jobs, *call.job)
	if i < 0 || (call.Event.Tool.Ending != host.Exited && !call.CommandFailed()) {
		call.SkipsRest = true
		return
	}
	call.State.Jobs = slices.Delete(call.State.Jobs, i, i+1)

	// Killing is how an agent gets rid of a server, which has then not failed.
	const killed = 137
	call.SkipsRest = call.Event.Tool.ExitCode == killed
}

// isOutdatedJob reports whether the event is the result of a job that started before the latest edit.
func (call *Call) isOutdatedJob() bool {
	return call.job != nil && call.State.LastEdit != nil && call.State.LastEdit.At > call.job.Since
}

// mayGoOn reports whether a session that has been said to end will be woken. Without a terminal, Copilot CLI says so
// whenever its agent stops to wait for a job.
func (call *Call) mayGoOn() bool { return call.Event.Host == host.Copilot && len(call.State.Jobs) > 0 }
