package kernel

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"agent-kernel/db"
	"agent-kernel/internal/guard"
	"agent-kernel/internal/loss"
)

// AllowedFor is how long a person's permission waits to be used.
const AllowedFor = 5 * time.Minute

// GuardLog returns what the guard objected to, newest first.
func (k *Kernel) GuardLog(ctx context.Context, limit int) ([]db.GuardRequest, error) {
	return view(ctx, k, func(r *db.Reader) ([]db.GuardRequest, error) { return r.GuardRequests(cmp.Or(limit, 20)) })
}

// Review is what a person needs to decide on a request.
type Review struct {
	db.GuardRequest
	Judgement
	Losses []Loss
}

// Loss is one thing that a command would destroy.
type Loss struct {
	Heading  string
	Examples []string
}

// JudgementOf returns the findings that a request was stopped for.
func JudgementOf(request db.GuardRequest) (j Judgement) {
	_ = json.Unmarshal(request.Findings, &j.Findings) // the store checks that it is JSON
	return j
}

// StoppedRequest returns a request that a person may allow. It is quick, while counting the losses may take long.
func (k *Kernel) StoppedRequest(ctx context.Context, id string) (db.GuardRequest, error) {
	request, err := view(ctx, k, func(r *db.Reader) (db.GuardRequest, error) { return r.GuardRequest(id) })
	switch {
	case errors.Is(err, db.ErrNotFound):
		return request, fmt.Errorf("%w: `agent-kernel guard log` shows the ids", err)
	case err != nil:
		return request, err
	case request.Level == guard.Warn.String():
		return request, fmt.Errorf("request %s was only a warning, and was not stopped", request.ID)
	case request.UsedAt != 0:
		return request, fmt.Errorf("request %s has been allowed and used: if the agent tries again, it gets a new id", request.ID)
	}
	return request, nil
}

// AllowRequest lets a stopped call through once, if confirm says that a person agrees.
// A front end must put the review before a person in a way that no agent can answer.
func (k *Kernel) AllowRequest(ctx context.Context, id string, confirm func(Review) (bool, error)) (db.GuardRequest, error) {
	request, err := k.StoppedRequest(ctx, id)
	if err != nil {
		return request, err
	}
	review := Review{GuardRequest: request, Judgement: JudgementOf(request)}
	for _, finding := range review.Judgement.Findings {
		for _, effect := range finding.Effects {
			heading, examples := loss.Describe(ctx, effect)
			review.Losses = append(review.Losses, Loss{heading, examples})
		}
	}
	if agreed, err := confirm(review); err != nil || !agreed {
		return request, cmp.Or(err, errors.New("that was not the word, so nothing was allowed"))
	}
	err = k.write(ctx, func(tx *db.Tx) error {
		request.AllowedUntil = db.TimeOf(tx.Now().UTC().Add(AllowedFor))
		return firstError(tx.AllowGuardRequest(request, request.AllowedUntil), tx.Audit(db.Decision{Action: "guard-allow", RecordID: request.ID, Detail: request.Action}))
	})
	return request, err
}
