package host

import (
	"bytes"
	"cmp"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// Codex's payload has neither a command's exit code nor its folder. Both are in the transcript, where
// the record can land a few milliseconds after the hook starts.
const (
	transcriptWait = 250 * time.Millisecond
	transcriptPoll = 2 * time.Millisecond
	// The record is nearly always in the transcript's last few lines, but it holds the whole output.
	nearEnd, farFromEnd = 32 << 10, 8 << 20
)

type codexCommand struct {
	ID, Type, Cwd, Status string
	ExitCode              *int `json:"exit_code"`
	// Output is all of it. For a slow command, the payload has only what the last poll saw.
	Output string `json:"aggregated_output"`
}

func codexResult(e *Event, output string) {
	t := &e.Tool
	if t.Action != Shell {
		first, _, _ := strings.Cut(output, "\n")
		if code, _ := numberAfter(first, "Exit code: "); code == 0 {
			t.exit(0, "")
		}
		return
	}

	command, found := awaitCodexCommand(e.Transcript, t.CallID)
	switch {
	case !found:
		t.Ending = Unreported
		t.Output = output
	case command.ExitCode != nil && command.Status != "declined":
		t.exit(*command.ExitCode, cmp.Or(command.Output, output))
	}

	// The transcript keeps the two ends of a long output. The model may have asked for more, which the payload then has.
	if strings.Contains(t.Output, "... command output truncated for persistence ...") {
		t.Extent = MiddleMissing
		if len(output) > len(t.Output) {
			t.Output = output
		}
	}

	t.Dir = command.Cwd
	if address, err := url.Parse(command.Cwd); err == nil && address.Scheme == "file" {
		t.Dir = address.Path
		if filepath.VolumeName(strings.TrimPrefix(t.Dir, "/")) != "" {
			t.Dir = t.Dir[1:] // file:///C:/work
		}
	}
}

func awaitCodexCommand(transcript, callID string) (codexCommand, bool) {
	if info, err := os.Stat(transcript); err != nil || !info.Mode().IsRegular() || callID == "" {
		return codexCommand{}, false
	}

	file, err := os.Open(transcript)
	if err != nil {
		return codexCommand{}, false
	}
	defer file.Close()

	searched := int64(0)
	for deadline := time.Now().Add(transcriptWait); time.Now().Before(deadline); time.Sleep(transcriptPoll) {
		info, err := file.Stat()
		if err != nil || info.Size() == searched {
			continue
		}

		searched = info.Size()
		for _, reach := range []int64{nearEnd, farFromEnd} {
			tail := make([]byte, min(reach, searched))
			n, _ := file.ReadAt(tail, searched-int64(len(tail)))
			if command, found := lastCodexCommand(tail[:n], callID); found {
				return command, true
			}
		}
	}

	return codexCommand{}, false
}

func lastCodexCommand(lines []byte, callID string) (codexCommand, bool) {
	for len(lines) > 0 {
		start := bytes.LastIndexByte(lines[:len(lines)-1], '\n') + 1
		line := lines[start:]
		lines = lines[:start]
		if !bytes.Contains(line, []byte(callID)) || !bytes.Contains(line, []byte(`"item_completed"`)) {
			continue
		}

		var record struct{ Payload struct{ Item codexCommand } }
		if parse(line, &record) == nil && record.Payload.Item.ID == callID &&
			record.Payload.Item.Type == "CommandExecution" {
			return record.Payload.Item, true
		}
	}
	return codexCommand{}, false
}
