package web

import (
	"context"
	"fmt"
	"net/http"
	"net/url"

	"agent-kernel/internal/fault"
	"agent-kernel/internal/file/userfile"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/setup"
)

// stalePlace is the user's own guidance, or one project's.
type stalePlace struct {
	setup.Stale
	// Seen stands for the list of files, so that publishing touches no others.
	Seen string
}

func guidancePage(k *kernel.Kernel, r *http.Request) (places []stalePlace, err error) {
	stale, err := setup.StaleGuidance(r.Context(), k)
	for _, s := range stale {
		places = append(places, stalePlace{s, digestOf(s.Changes)})
	}
	return places, err
}

func digestOf(changes []userfile.Change) string { return kernel.Digest(fmt.Sprintf("%q", changes)) }

func publish(ctx context.Context, k *kernel.Kernel, form url.Values) (outcome, error) {
	planned, err := setup.Republish(ctx, k, setup.Request{Project: form.Get("folder"), DryRun: true})
	if err != nil {
		return outcome{}, err
	}
	if digestOf(planned.Changes) != form.Get("seen") {
		return outcome{}, fault.Invalid("other files are out of date by now, so nothing was published: read the list again")
	}

	report, err := setup.Republish(ctx, k, setup.Request{Project: form.Get("folder")})
	return outcome{message: "Published: " + counted(len(report.Changes), "file") + " changed."}, err
}
