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

func pagerOf(r *http.Request, more bool) pager { return pagerAt(r, pageNumber(r), more) }

func pagerAt(r *http.Request, number int, more bool) pager {
	p := pager{Number: number}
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
// A page that has been emptied gives way to the one before it, and one that is further out to the first.
func listed[T any](r *http.Request, load func(kernel.Selection) ([]T, error)) (list[T], error) {
	asked := pageNumber(r)
	for _, number := range []int{asked, max(asked-1, 1), 1} {
		items, err := load(kernel.Selection{Limit: pageSize + 1, Offset: (number - 1) * pageSize})
		if err != nil || len(items) > 0 {
			return list[T]{items[:min(len(items), pageSize)], pagerAt(r, number, len(items) > pageSize)}, err
		}
		if number == 1 {
			break
		}
	}
	return list[T]{}, nil
}

// statementFilter is the form that narrows the inbox and the memories.
type statementFilter struct{ Project, Type, Level string }

func statementFilterOf(r *http.Request) statementFilter {
	return statementFilter{r.FormValue("project"), r.FormValue("type"), r.FormValue("level")}
}

// IsSet reports whether the filter leaves anything out.
func (f statementFilter) IsSet() bool { return f != statementFilter{} }

func (f statementFilter) narrow(s kernel.Selection) kernel.Selection {
	s.Project = f.Project
	s.Type = f.Type
	s.Level = f.Level
	return s
}
