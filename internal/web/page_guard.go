package web

import (
	"net/http"

	"agent-kernel/db"
	"agent-kernel/internal/guard"
	"agent-kernel/internal/guard/rules"
	"agent-kernel/internal/kernel"
)

type guardEntry struct {
	db.GuardRequest
	Reasons []rules.Finding
}

func guardPage(k *kernel.Kernel, r *http.Request) (list[guardEntry], error) {
	return listed(r, func(s kernel.Selection) (entries []guardEntry, err error) {
		requests, err := guard.Log(r.Context(), k, s.Offset+s.Limit)
		for _, request := range requests[min(s.Offset, len(requests)):] {
			entries = append(entries, guardEntry{request, guard.JudgementOf(request).Findings})
		}
		return entries, err
	})
}
