package host

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Job is a command that goes on after its tool's call has returned: the agent sent it to the background, or it
// outlasted the host's wait.
type Job struct {
	// ID is the host's own.
	ID string
	// Log is the file to which the host writes the output, if it told.
	Log string `json:",omitempty"`
}

// ResultOf returns what has become of a job that was started at a time, as far as the event or the host's files tell.
// The result is Unfinished while there is nothing to learn from it.
func (e Event) ResultOf(job Job, started time.Time) Result {
	if result, isTold := e.JobResults[job.ID]; isTold {
		return result
	}

	switch e.Host {
	case Claude:
		return claudeJobResult(job)
	case Copilot:
		return copilotJobResult(job, started, e.Transcript)
	}
	return Result{}
}

// claudeExitNote starts the line with which Claude Code closes a job's log.
const claudeExitNote = "[exited with code "

func claudeJobResult(job Job) (r Result) {
	const noteBytes = 64

	end := strings.TrimSpace(string(fileEnd(job.Log, noteBytes)))
	lastLine := end[strings.LastIndexByte(end, '\n')+1:]
	if code, found := numberAfter(lastLine, claudeExitNote); found {
		r.exit(code, "")
		r.Extent = EndMissing
		r.Saved = SavedOutput{Path: job.Log, ClosingNote: lastLine}
	}
	return r
}

// copilotJobResult looks in the session's log. When a job ends, Copilot reads the output for its model with no hook.
func copilotJobResult(job Job, started time.Time, log string) Result {
	const reach = 1 << 20

	sign := []byte("shellId: " + job.ID + " completed")
	for _, line := range slices.Backward(bytes.Split(fileEnd(log, reach), []byte("\n"))) {
		if !bytes.Contains(line, sign) {
			continue
		}

		var record struct {
			Timestamp time.Time
			Data      struct{ Result struct{ Content string } }
		}
		// An agent may give a new command the id of an old one.
		if parse(line, &record) != nil || record.Timestamp.Before(started) {
			continue
		}
		if shell, result := CopilotShellResult(WithoutCopilotsHookNote(record.Data.Result.Content)); shell == job.ID {
			return result
		}
	}
	return Result{}
}

// WithoutCopilotsHookNote takes the context that hooks gave off a tool's result in Copilot's log.
func WithoutCopilotsHookNote(content string) string {
	before, _, found := strings.Cut(content, ". Additional guidance from postToolUse hooks:")
	if !found {
		return content
	}
	return before[:max(strings.LastIndex(before, "\n\nTool \""), 0)]
}

// geminiEndedJob matches an entry of Gemini's list of jobs. The command in it may have several lines.
var geminiEndedJob = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("(?s)^(\\d+)\\] EXITED: .*` \\(Exit Code: (\\d+)\\)")
})

// geminiJobResults reads the result of a tool with which Gemini's model looks after its jobs.
func geminiJobResults(p *commonPayload) map[string]Result {
	text := p.Response.object.LLMContent
	results := map[string]Result{}

	switch {
	case p.Response.object.Error != nil:
	case p.ToolName == "list_background_processes":
		for entry := range strings.SplitSeq("\n"+text, "\n- [PID ") {
			if found := geminiEndedJob().FindStringSubmatch(entry); found != nil {
				code, _ := strconv.Atoi(found[2]) // the pattern takes only digits
				results[found[1]] = Result{Ending: Exited, ExitCode: code, Extent: EndMissing, Saved: geminiJobLog(found[1])}
			}
		}
	case p.ToolName == "read_background_output":
		// It does not say whether the job has ended, so an error counts, and the lack of one does not.
		_, output, _ := strings.Cut(text, "\n")
		results[strconv.Itoa(p.Input.object.PID)] = Result{Ending: Unreported, Output: output, Extent: EndMissing}
	}

	return results
}

func geminiJobLog(pid string) SavedOutput {
	home, err := os.UserHomeDir()
	if err != nil {
		return SavedOutput{}
	}
	return SavedOutput{Path: filepath.Join(Gemini.Folder(home), "tmp", "background-processes", "background-"+pid+".log")}
}

// fileEnd returns the last bytes of a regular file, or none if it cannot be read.
func fileEnd(path string, limit int64) []byte {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()

	end, err := io.ReadAll(io.NewSectionReader(file, max(0, info.Size()-limit), limit))
	if err != nil {
		return nil
	}
	return end
}
