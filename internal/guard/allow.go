package guard

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"agent-kernel/db"
	"agent-kernel/internal/fault"
	"agent-kernel/internal/guard/rules"
	"agent-kernel/internal/kernel"
)

// AllowedFor is how long a person's permission waits to be used.
const AllowedFor = 5 * time.Minute

// Log returns what the guard objected to, newest first.
func Log(ctx context.Context, k *kernel.Kernel, limit int) ([]db.GuardRequest, error) {
	return SearchLog(ctx, k, db.GuardFilter{Limit: cmp.Or(limit, 20)})
}

// SearchLog is Log for the requests that pass a filter.
func SearchLog(ctx context.Context, k *kernel.Kernel, which db.GuardFilter) ([]db.GuardRequest, error) {
	return kernel.View(ctx, k, func(r *db.Reader) ([]db.GuardRequest, error) { return r.GuardRequests(which) })
}

// Review is what a person needs to decide on a request.
type Review struct {
	db.GuardRequest
	Judgement
	// Losses has a preview of each thing that the call would destroy.
	Losses []Preview
}

// JudgementOf returns the findings that a request was stopped for.
func JudgementOf(request db.GuardRequest) (j Judgement) {
	_ = json.Unmarshal(request.Findings, &j.Findings) // the store checks that it is JSON
	return j
}

// StoppedRequest returns a request that a person may allow. It is quick, while previewing its damage may take long.
func StoppedRequest(ctx context.Context, k *kernel.Kernel, id string) (db.GuardRequest, error) {
	request, err := kernel.View(ctx, k, func(r *db.Reader) (db.GuardRequest, error) { return r.GuardRequest(id) })
	switch {
	case errors.Is(err, db.ErrNotFound):
		return request, fmt.Errorf("%w: `agent-kernel guard log` shows the ids", err)
	case err != nil:
		return request, err
	case request.Level == rules.Warn.String():
		return request, fault.Invalidf("request %s was only a warning, and was not stopped", request.ID)
	case request.UsedAt != 0:
		return request, fault.Invalidf("request %s has been allowed and used: if the agent tries again, "+
			"it gets a new id",
			request.ID)
	}

	return request, nil
}

// AllowRequest lets a stopped call through once, if confirm says that a person agrees.
// A front end must put the review before a person in a way that no agent can answer.
func AllowRequest(
	ctx context.Context,
	k *kernel.Kernel,
	id string,
	confirm func(Review) (bool, error),
) (db.GuardRequest, error) {
	request, err := StoppedRequest(ctx, k, id)
	if err != nil {
		return request, err
	}

	review := Review{GuardRequest: request, Judgement: JudgementOf(request)}
	for _, finding := range review.Judgement.Findings {
		for _, effect := range finding.Effects {
			review.Losses = append(review.Losses, previewOf(ctx, effect))
		}
	}

	agreed, err := confirm(review)
	if err != nil {
		return request, err
	}
	if !agreed {
		return request, fault.Invalid("that was not the word, so nothing was allowed")
	}

	err = k.Write(ctx, func(tx *db.Tx) error {
		request.AllowedUntil = db.TimeOf(tx.Now().UTC().Add(AllowedFor))
		if err := tx.AllowGuardRequest(request, request.AllowedUntil); err != nil {
			return err
		}
		return tx.Audit(db.Decision{Action: "guard-allow", RecordID: request.ID, Detail: request.Action})
	})
	return request, err
}
