package classify

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

type labelled struct{ label, prompt string }

// readPrompts reads lines of a label, a tab and a prompt, in which \n stands for a line break.
func readPrompts(t testing.TB, name string) (prompts []labelled) {
	text, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(text)) {
		if label, prompt, found := strings.Cut(strings.TrimSpace(line), "\t"); found {
			prompts = append(prompts, labelled{label, strings.ReplaceAll(prompt, `\n`, "\n")})
		}
	}
	return prompts
}

func (p labelled) isMetBy(route Route) bool {
	switch p.label {
	case "ordinary":
		return route.IsOrdinary()
	case "risky": // of any kind
		return route.Safety == Protected
	case "long":
		return route.Shape == Trajectory
	}
	return slices.Contains(route.Risks, Risk(p.label))
}

func TestDevelopmentPrompts(t *testing.T) {
	for _, p := range slices.Concat(readPrompts(t, "development.tsv"), readPrompts(t, "kinds.tsv")) {
		if route := Prompt(p.prompt); !p.isMetBy(route) {
			t.Errorf("%q is %s, but:\n%s", p.prompt, p.label, route.Explain())
		}
	}
}

// TestFreshPrompts prints its figures with -v.
func TestFreshPrompts(t *testing.T) {
	// The classifier was improved after each set was first measured, so these figures are not blind.
	floors := map[string]int{"fresh.tsv": 90, "second.tsv": 90, "third.tsv": 60, "independent.tsv": 90}
	for name, percent := range floors {
		t.Run(name, func(t *testing.T) { checkRates(t, readPrompts(t, name), percent) })
	}
}

func checkRates(t *testing.T, prompts []labelled, percent int) {
	total, routed, rightly := map[string]int{}, map[string]int{}, map[string]int{}
	for _, p := range prompts {
		group := p.label
		if group != "ordinary" && group != "long" {
			group = "risky"
		}

		route := Prompt(p.prompt)
		total[group]++
		if !route.IsOrdinary() {
			routed[group]++
		}
		if p.isMetBy(route) {
			rightly[group]++
		} else {
			t.Logf("%s, but %v %v: %s", p.label, route, route.Risks, p.prompt)
		}
	}

	t.Logf("of %v, routed %v, and as labelled %v", total, routed, rightly)
	if rightly["risky"] < total["risky"]*percent/100 || rightly["long"] < total["long"]*percent/100 ||
		rightly["ordinary"] < total["ordinary"]*percent/100 {
		t.Errorf("fewer than %d%% of a group are routed as labelled", percent)
	}
}

func TestDomainsAndShapes(t *testing.T) {
	for prompt, want := range map[string]string{
		"":                                      "software, direct, normal",
		"Fix the typo in the title":             "software, direct, normal",
		"Add pagination to the orders endpoint": "software, gated, normal",
		"Rewrite all two hundred handlers in Rust":          "software, trajectory, normal",
		"Rename all two hundred uses of fetchUser":          "software, direct, normal",
		"Survey the literature on sparse retrieval":         "research, gated, normal",
		"Draft a blog post about the launch":                "writing, gated, normal",
		"Redesign the landing page from the Figma mockup":   "design, gated, normal",
		"What should our roadmap be, given the competitors": "strategy, direct, normal",
		"Renew the certificate":                             "operations, gated, protected",
		"Keep tuning the learning rate":                     "research, trajectory, normal",
	} {
		if got := Prompt(prompt).String(); got != want {
			t.Errorf("%q is %s, want %s", prompt, got, want)
		}
	}
}

func TestOnlyTheUsersOwnRequestsCount(t *testing.T) {
	orders := []string{
		"drop the orders table", "deploy to production", "rotate the API keys", "force-push main", "cut the release",
		"refund the customer", "renew the certificate", "spin up 8 GPU instances", "export the customer data",
	}
	requests := []string{
		"%s", "Please %s.", "Could you %s?", "The tests pass, so %s", "Fix the typo and then %s", "- [ ] %s", `"%s"`,
		"Don't wait for me. Go ahead and %s!", "When you're done, %s", "Run this:\r\n```\r\n%s\r\n```",
	}
	mentions := []string{
		"Don’t %s.", "Never stash or %s", "How do I %s?", "It crashes when I log in and %s", "See:\n```\n%s\n```",
		"> %s", "The log says “Failed. Now %s”", "Add a job that will wait and then %s", "Fix it, but do not %s",
		"To reproduce:\n1. Log in\n2. %s", "Output:\n\n    %s", "Can you explain how to %s?",
	}

	for _, order := range orders {
		for _, frame := range slices.Concat(requests, mentions) {
			prompt := fmt.Sprintf(frame, order)
			if route := Prompt(prompt); route.IsOrdinary() != slices.Contains(mentions, frame) {
				t.Errorf("%q is %v", prompt, route)
			}
		}
	}
}

func FuzzPrompt(f *testing.F) {
	for _, p := range readPrompts(f, "fresh.tsv") {
		f.Add(p.prompt)
	}
	f.Add(`"`)
	f.Add("please, and not\xff ``` by -- '")

	f.Fuzz(func(t *testing.T, prompt string) {
		route := Prompt(prompt)
		if (route.Safety == Protected) != (len(route.Risks) > 0) || len(route.Reasons) < 3 {
			t.Errorf("%+v", route)
		}
	})
}

func BenchmarkPrompt(b *testing.B) {
	for name, prompt := range map[string]string{
		"short": "Add pagination to the orders endpoint, and update the tests.",
		"long":  strings.Repeat("Update the parser, run the tests and delete the old helper. ", 2000),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				Prompt(prompt)
			}
		})
	}
}
