package gate

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"agent-kernel/internal/file/textfile"
	"agent-kernel/internal/gate/checks"
	"agent-kernel/internal/kernel"
)

// A command in an agent's sandbox cannot write the store, while the hook after it can. So the command leaves an errand
// in a temporary file, and prints the file's name for the hook to find.
//
// The agent could write such a file itself. An errand therefore holds only what the agent may say anyway. Who says it,
// what the code is and whether the checks pass are all for the hook to find out.

const (
	errandPrefix   = "agent-kernel-errand-"
	maxErrandBytes = 1 << 20
	// maxErrandAge keeps an errand that no hook saw from being carried out for whoever prints its name later.
	maxErrandAge = 5 * time.Minute
)

// Action is the command that an errand stands for.
type Action string

// The actions.
const (
	ActionWrapGap Action = "gate wrap-gap"
	ActionInit    Action = "review init"
	ActionHandOff Action = "review handoff"
	ActionAnswer  Action = "review answer"
	ActionAccept  Action = "review accept"
)

// Errand is a command that is left to the hook.
type Errand struct {
	Action Action `json:"action"`
	// Root is the checkout that it was given in.
	Root     string          `json:"root"`
	Briefing checks.Briefing `json:"briefing"`
	Verdict  string          `json:"verdict"`
	// Text is a gap's, or an answer's evidence.
	Text string `json:"text"`
}

// LeaveErrand writes an errand for the working folder's gate, and returns the path that the command must print.
func LeaveErrand(k *kernel.Kernel, errand Errand) (path string, err error) {
	g, err := soundGate(k)
	if err != nil {
		return "", err
	}

	errand.Root = g.Root
	k.Redact(append(errand.Briefing.Parts(), &errand.Text)...)
	file, err := os.CreateTemp("", errandPrefix+"*.json")
	if err != nil {
		return "", fmt.Errorf("neither the store nor the temporary folder can be written from here: %w", err)
	}
	return file.Name(), errors.Join(json.NewEncoder(file).Encode(errand), file.Close())
}

// takeErrands reads and removes the errands that a command's output names: at a line's end, or as a JSON string.
func takeErrands(output string) (errands []Errand) {
	named := regexp.MustCompile(`(?m)(?:^Errand: |"errand": ?")(.*` + errandPrefix + `\d+\.json)`)
	for _, match := range named.FindAllStringSubmatch(output, -1) {
		path := match[1]
		info, err := os.Lstat(path)
		if err != nil || !filepath.IsAbs(path) || !info.Mode().IsRegular() ||
			time.Since(info.ModTime()) > maxErrandAge {
			continue
		}

		// Only the hook that removes the file carries it out, should two run for one command.
		var errand Errand
		text, err := textfile.Read(path, maxErrandBytes)
		if err == nil && json.Unmarshal([]byte(text), &errand) == nil && errand.Action != "" && os.Remove(path) == nil {
			errands = append(errands, errand)
		}
	}
	return errands
}
