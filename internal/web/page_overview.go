package web

import (
	"cmp"
	"fmt"
	"net/http"

	"agent-kernel/internal/failure"
	"agent-kernel/internal/kernel"
)

const usualOverviewDays, mostOverviewDays = 30, 366

type overviewView struct {
	failure.Overview
	Form listForm
	// Mistakes and Spending are the two charts.
	Mistakes, Spending dayChart
}

// dayChart has a column for each day. Peak is the value of the highest.
type dayChart struct {
	Columns     []dayColumn
	Peak        int
	First, Last string
}

type dayColumn struct {
	Title  string
	Blocks []dayBlock
}

// dayBlock is one part of a column. Its place and size are percentages of the chart.
type dayBlock struct {
	Class               string
	X, Y, Width, Height float64
}

// daySeries is one thing that a chart counts.
type daySeries struct {
	class, label string
	count        func(failure.Day) int
}

func overviewPage(k *kernel.Kernel, r *http.Request) (v overviewView, err error) {
	v.Form = readListForm(k, r)
	v.Form.Days = min(cmp.Or(v.Form.Days, usualOverviewDays), mostOverviewDays)
	if v.Form.Projects, err = k.Projects(r.Context()); err != nil {
		return v, err
	}
	if v.Overview, err = failure.OverviewOf(r.Context(), k, v.Form.Project, v.Form.Days); err != nil {
		return v, err
	}

	v.Mistakes = chartOfDays(v.Days,
		daySeries{"avoided", "told in advance and not made", func(d failure.Day) int { return d.ToldInAdvance - d.RepeatedAnyway }},
		daySeries{"repeated", "told in advance and made anyway", func(d failure.Day) int { return d.RepeatedAnyway }},
		daySeries{"answered", "answered at the failure", func(d failure.Day) int { return d.Answered }})
	v.Spending = chartOfDays(v.Days, daySeries{"tokens", "tokens", func(d failure.Day) int { return d.Tokens }})
	return v, nil
}

// chartOfDays stacks the series, the first at the bottom.
func chartOfDays(days []failure.Day, series ...daySeries) dayChart {
	const dateLayout = "2 Jan"
	const gap = 0.2 // of a column's width

	chart := dayChart{First: days[0].Start.Format(dateLayout), Last: days[len(days)-1].Start.Format(dateLayout)}
	for _, day := range days {
		total := 0
		for _, s := range series {
			total += s.count(day)
		}
		chart.Peak = max(chart.Peak, total)
	}

	width := 100 / float64(len(days))
	for i, day := range days {
		column := dayColumn{Title: day.Start.Format(dateLayout)}
		top := 100.0
		for _, s := range series {
			count := s.count(day)
			if count == 0 {
				continue
			}

			height := 100 * float64(count) / float64(chart.Peak)
			top -= height
			column.Blocks = append(column.Blocks, dayBlock{s.class, (float64(i) + gap/2) * width, top, (1 - gap) * width, height})
			column.Title += fmt.Sprintf("\n%s %s", number(count), s.label)
		}
		chart.Columns = append(chart.Columns, column)
	}
	return chart
}
