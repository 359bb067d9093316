// Package classify says what kind of work a prompt asks for: its domain, its shape and its risks.
// It reads English, needs no model and touches nothing, so the same prompt always gets the same route.
//
// Risk lies in what is to be done, and not in what is mentioned. So a prompt is first reduced to the user's own
// prose (prose.go), and that to requests (request.go). Only those are held against the signs of risk (risk.go).
package classify

import (
	"fmt"
	"slices"
	"strings"
)

// Safety says whether a mistake in the work would be hard to take back.
type Safety string

// The levels of safety.
const (
	Normal    Safety = "normal"
	Protected Safety = "protected"
)

// Route is a prompt's place on the three scales.
type Route struct {
	Domain Domain `json:"domain"`
	Shape  Shape  `json:"shape"`
	Safety Safety `json:"safety"`
	// Risks are what makes the work protected, in the order in which the prompt asks for them.
	Risks   []Risk   `json:"risks"`
	Reasons []Reason `json:"reasons"`
}

// Reason says why a scale has its value. It quotes only the words of our own lists, never the user's.
type Reason struct {
	Scale   string `json:"scale"`
	Value   string `json:"value"`
	Because string `json:"because"`
}

// Prompt classifies a prompt.
func Prompt(text string) Route {
	prose := proseOf(text)
	sentences := sentencesOf(prose)
	requests := requestsIn(sentences)

	risks, riskReasons := risksOf(sentences, requests)
	domain, whyDomain := domainOf(sentences, risks)
	shape, whyShape := shapeOf(prose, sentences, requests, risks)

	route := Route{Domain: domain, Shape: shape, Safety: Protected, Risks: risks}
	if len(risks) == 0 {
		route.Safety = Normal
		riskReasons = []Reason{{"safety", string(Normal), "it asks for no risky action"}}
	}
	route.Reasons = slices.Concat(
		[]Reason{{"domain", string(domain), whyDomain}, {"shape", string(shape), whyShape}},
		riskReasons)
	return route
}

// IsOrdinary reports whether the work is neither risky nor long.
func (r Route) IsOrdinary() bool { return r.Safety == Normal && r.Shape != Trajectory }

// String names the three values.
func (r Route) String() string { return fmt.Sprintf("%s, %s, %s", r.Domain, r.Shape, r.Safety) }

// Explain gives the route and then its reasons, a line for each.
func (r Route) Explain() string {
	lines := []string{"Route: " + r.String()}
	for _, reason := range r.Reasons {
		lines = append(lines, fmt.Sprintf("  %s: %s", reason.Value, reason.Because))
	}
	return strings.Join(lines, "\n")
}
