package classify

import (
	"slices"
	"strings"
)

// Domain is the field that the work belongs to.
type Domain string

// The domains.
const (
	Software   Domain = "software"
	Research   Domain = "research"
	Writing    Domain = "writing"
	Design     Domain = "design"
	Operations Domain = "operations"
	Strategy   Domain = "strategy"
)

// Domains lists them all, the default first. Of two that have as many cues, the earlier wins.
func Domains() []Domain { return []Domain{Software, Operations, Research, Writing, Design, Strategy} }

func (d Domain) cues() phrases {
	switch d {
	case Research:
		return "research|literature|paper|study|studies|survey|hypothesis|experiment|ablation|dataset|citation|" +
			"state of the art|prior art|hyperparameter|learning rate|validation loss|eval|accuracy|statistical|sources"
	case Writing:
		return "blog|essay|article|newsletter|draft|proofread|prose|tone|announcement|press release|headline|" +
			"chapter|readme|documentation|tutorial|release notes|wording|readability|cover letter|paragraph"
	case Design:
		return "figma|mockup|wireframe|palette|typography|logo|layout|ux|redesign|visual|spacing|contrast|" +
			"design system|landing page|illustration|usability|color scheme|colour scheme"
	case Operations:
		return "deploy|deployment|kubernetes|k8s|kubectl|terraform|helm|cluster|pod|incident|outage|on call|nginx|" +
			"aws|gcp|azure|load balancer|backup|infrastructure|monitoring|firewall|dns|runbook"
	case Strategy:
		return "strategy|roadmap|positioning|competitor|go to market|market|business|prioritize|prioritise|okr|" +
			"pricing|investor|revenue|churn|build or buy|build vs buy|quarter|conversion"
	}
	return "FILE|code|function|method|class|bug|test|refactor|compile|module|api|endpoint|exception|traceback|" +
		"implement|commit|branch|query|library|import|error|component|parser"
}

func domainOf(sentences []words, risks []Risk) (domain Domain, because string) {
	for _, risk := range risks {
		if risk != SharedHistory && risk != Release {
			return Operations, "it acts on running systems or real data"
		}
	}

	all := slices.Concat(sentences...)
	var most []string
	for _, candidate := range Domains() {
		if found := all.findAll(candidate.cues()); len(found) > len(most) {
			domain, most = candidate, found
		}
	}

	if len(most) == 0 {
		return Software, "nothing points to another domain"
	}
	return domain, "it speaks of " + strings.Join(most[:min(len(most), 4)], ", ")
}
