package web

import (
	"net/http"

	"agent-kernel/internal/kernel"
	"agent-kernel/internal/recall"
)

func memoriesPage(k *kernel.Kernel, r *http.Request) (list[recall.Listed], error) {
	return listed(r, func(s kernel.Selection) ([]recall.Listed, error) {
		return recall.ListMemories(r.Context(), k, s)
	})
}
