package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"

	"agent-kernel/db"
	"agent-kernel/db/upgrade"
	"agent-kernel/internal/hook"
	"agent-kernel/internal/host"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/session"
)

// beforeSteps is the step of a reply to a session's start, or to its prompt.
const beforeSteps = -1

// reply is what a hook showed the model.
type reply struct {
	// step is an index of the session's steps, or beforeSteps, or their count for the session's end.
	step int
	text string
	// isStop is for a refusal of the step's command.
	isStop    bool
	isFailure bool
}

// replay plays a recording to the hooks as Claude Code would, and returns each session's replies.
// It replaces the process's environment while it runs.
func replay(ctx context.Context, r recording, scratch string, with *indexes) ([][]reply, error) {
	home, options, leave, err := enterScratchHome(scratch, with)
	if err != nil {
		return nil, err
	}
	defer leave()

	store, err := db.Open(ctx, db.Options{Home: options.Home, Upgrade: upgrade.Run})
	if err != nil {
		return nil, err
	}
	defer store.Close()

	if _, err := with.indexMeanings(ctx, store); err != nil {
		return nil, err
	}

	checkouts, err := checkoutsOf(ctx, r.sessions, home)
	if err != nil {
		return nil, err
	}

	var replies [][]reply
	for i, recorded := range r.sessions {
		p := player{options: options, checkout: checkouts[recorded.Project], session: fmt.Sprintf("replayed-%d", i+1)}
		if err := p.play(ctx, recorded); err != nil {
			return nil, fmt.Errorf("session %d (%s): %w", i+1, recorded.ID, err)
		}
		replies = append(replies, p.replies)
	}
	return replies, nil
}

// checkoutsOf makes a checkout for each project.
func checkoutsOf(ctx context.Context, sessions []recordedSession, home string) (map[string]checkout, error) {
	byProject := map[string][]recordedSession{}
	for _, s := range sessions {
		byProject[s.Project] = append(byProject[s.Project], s)
	}

	checkouts := map[string]checkout{}
	for i, project := range slices.Sorted(maps.Keys(byProject)) {
		// A project's name is any text, so it does not name the folder.
		made, err := newCheckout(ctx, filepath.Join(home, fmt.Sprintf("project-%d", i+1)), byProject[project])
		if err != nil {
			return nil, fmt.Errorf("project %s: %w", project, err)
		}
		checkouts[project] = made
	}
	return checkouts, nil
}

// player plays one session.
type player struct {
	options  kernel.Options
	checkout checkout
	session  string
	replies  []reply
}

// payload holds the fields that Claude Code sends to a hook.
type payload map[string]any

func (p *player) play(ctx context.Context, recorded recordedSession) error {
	if err := p.send(ctx, beforeSteps, "SessionStart", payload{"source": "startup"}); err != nil {
		return err
	}
	if err := p.send(ctx, beforeSteps, "UserPromptSubmit", payload{"prompt": recorded.Task}); err != nil {
		return err
	}

	for i, step := range recorded.Steps {
		if err := p.playStep(ctx, i, step); err != nil {
			return fmt.Errorf("step %d: %w", i+1, err)
		}
	}

	end := len(recorded.Steps)
	if err := p.send(ctx, end, "Stop", payload{"last_assistant_message": "Done."}); err != nil {
		return err
	}
	if err := p.send(ctx, end, "SessionEnd", payload{"reason": "other"}); err != nil {
		return err
	}
	return p.checkout.reset(ctx)
}

var grepCommand = regexp.MustCompile(`\bgrep\b`)

// playStep goes on after a refusal, as the recording does.
func (p *player) playStep(ctx context.Context, i int, s step) error {
	call := payload{
		"tool_name":   "Bash",
		"tool_use_id": fmt.Sprintf("%s-%d", p.session, i),
		"tool_input":  payload{"command": p.checkout.fromRecording(s.Command)},
	}
	if err := p.send(ctx, i, "PreToolUse", call); err != nil {
		return err
	}

	for _, change := range s.Files {
		_ = p.checkout.apply(change) // the changes are guesses, and one may take a folder for a file
	}

	// Claude Code does not count a search that finds nothing as a failure.
	foundNothing := s.Exit == 1 && s.Output == "" && grepCommand.MatchString(s.Command)
	output := p.checkout.fromRecording(s.Output)
	if s.Exit != 0 && !foundNothing {
		call["error"] = fmt.Sprintf("Exit code %d\n%s", s.Exit, output)
		return p.send(ctx, i, failureEvent, call)
	}

	response := payload{"stdout": output, "stderr": ""}
	if foundNothing {
		response["exitMeaning"] = "no_match"
	}
	call["tool_response"] = response
	return p.send(ctx, i, "PostToolUse", call)
}

const failureEvent = "PostToolUseFailure"

// send gives the hooks one event, and keeps their reply. An error ends the replay, since a hook that fails is silent,
// and its silence would be scored.
func (p *player) send(ctx context.Context, step int, name string, fields payload) error {
	sent := payload{"hook_event_name": name, "session_id": p.session, "cwd": p.checkout.dir, "permission_mode": "default"}
	maps.Copy(sent, fields)
	encoded, encodeErr := json.Marshal(sent)
	event, decodeErr := host.Claude.Decode(name, encoded)
	if err := errors.Join(encodeErr, decodeErr); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}

	verdict, err := hook.Answer(ctx, session.CallOptions{Options: p.options}, event, false)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}

	shown, err := readAnswer(event.Encode(verdict))
	if shown.text != "" || shown.isStop {
		shown.step = step
		shown.text = p.checkout.toRecording(shown.text)
		shown.isFailure = name == failureEvent
		p.replies = append(p.replies, shown)
	}
	return err
}

// readAnswer reads what a hook prints, since not all of a verdict reaches the model.
func readAnswer(printed []byte) (reply, error) {
	if len(printed) == 0 {
		return reply{}, nil
	}

	var answer struct {
		Reason             string
		HookSpecificOutput struct{ PermissionDecision, PermissionDecisionReason, AdditionalContext string }
	}
	err := json.Unmarshal(printed, &answer)

	output := answer.HookSpecificOutput
	return reply{
		text:   answer.Reason + output.PermissionDecisionReason + output.AdditionalContext,
		isStop: output.PermissionDecision == "deny" || output.PermissionDecision == "ask",
	}, err
}
