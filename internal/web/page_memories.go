package web

import (
	"net/http"

	"agent-kernel/db"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/recall"
)

type memoriesView struct {
	list[recall.Listed]
	Filter statementFilter
	Status string
	// Overridden and OverriddenBy have, by a memory's id, the two sides of its overrides.
	Overridden, OverriddenBy map[string][]*db.Memory
}

func memoriesPage(k *kernel.Kernel, r *http.Request) (memoriesView, error) {
	v := memoriesView{
		Filter:       statementFilterOf(r),
		Status:       r.FormValue("status"),
		Overridden:   map[string][]*db.Memory{},
		OverriddenBy: map[string][]*db.Memory{},
	}

	overrides, err := recall.Overrides(r.Context(), k)
	if err != nil {
		return v, err
	}
	for _, o := range overrides {
		v.Overridden[o.Own.ID] = append(v.Overridden[o.Own.ID], o.Global)
		v.OverriddenBy[o.Global.ID] = append(v.OverriddenBy[o.Global.ID], o.Own)
	}

	v.list, err = listed(r, func(s kernel.Selection) ([]recall.Listed, error) {
		s.Status = v.Status
		return recall.ListMemories(r.Context(), k, v.Filter.narrow(s))
	})
	return v, err
}
