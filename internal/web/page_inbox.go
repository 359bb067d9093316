package web

import (
	"net/http"

	"agent-kernel/internal/kernel"
	"agent-kernel/internal/recall"
)

func inboxPage(k *kernel.Kernel, r *http.Request) (list[recall.InboxItem], error) {
	return listed(r, func(s kernel.Selection) ([]recall.InboxItem, error) { return recall.Inbox(r.Context(), k, s) })
}
