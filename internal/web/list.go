package web

import (
	"net/http"
	"strconv"

	"agent-kernel/internal/kernel"
)

const pageSize = 25

// pager has the links to a list's other pages. They are empty where there is none.
type pager struct {
	Number         int
	Previous, Next string
}

func pageNumber(r *http.Request) int {
	n, _ := strconv.Atoi(r.FormValue("page"))
	return min(max(n, 1), 1_000_000)
}

func pagerOf(r *http.Request, more bool) pager {
	p := pager{Number: pageNumber(r)}
	link := func(n int) string {
		query := r.URL.Query()
		query.Set("page", strconv.Itoa(n))
		return "?" + query.Encode()
	}
	if p.Number > 1 {
		p.Previous = link(p.Number - 1)
	}
	if more {
		p.Next = link(p.Number + 1)
	}

	return p
}

type list[T any] struct {
	Items []T
	Pager pager
}

// listed loads one page, and one more item to tell whether another page follows.
func listed[T any](r *http.Request, load func(kernel.Selection) ([]T, error)) (list[T], error) {
	items, err := load(kernel.Selection{Limit: pageSize + 1, Offset: (pageNumber(r) - 1) * pageSize})
	return list[T]{items[:min(len(items), pageSize)], pagerOf(r, len(items) > pageSize)}, err
}
