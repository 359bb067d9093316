package architecture

import (
	"fmt"
	"slices"

	"agent-kernel/internal/architecture/graph"
)

// Mode says whether findings fail a check.
type Mode string

// The modes.
const (
	Review Mode = "review"
	Strict Mode = "strict"
)

// Enforcement says whether a rule's findings can fail a check at all.
type Enforcement string

const (
	blocks       Enforcement = "block"
	onlyReviewed Enforcement = "review"
)

// Severity is how much a finding matters.
type Severity string

const (
	info     Severity = "info"
	warning  Severity = "warning"
	medium   Severity = "medium"
	high     Severity = "high"
	critical Severity = "critical"
)

// severities lists them from the mildest.
func severities() []Severity { return []Severity{info, warning, medium, high, critical} }

// Policy is the content of PolicyFile.
type Policy struct {
	Source `json:"-"`

	Version                  int         `json:"version"`
	Mode                     Mode        `json:"mode"`
	ConfidenceThreshold      float64     `json:"confidenceThreshold"`
	BlockOn                  []Severity  `json:"blockOn"`
	Ignore                   []string    `json:"ignore"`
	SourceRoots              []string    `json:"sourceRoots"`
	MaxFilesPerChange        int         `json:"maxFilesPerChange"`
	RequireContractForWrites bool        `json:"requireContractForWrites"`
	ForbiddenDependencies    []Forbidden `json:"forbiddenDependencies"`
	Layers                   []Layer     `json:"layers"`
	DeniedExternalPackages   []string    `json:"deniedExternalPackages"`
	AllowedExternalPackages  []string    `json:"allowedExternalPackages"`
	EnforceExternalAllowlist bool        `json:"enforceExternalAllowlist"`
	Rules                    Rules       `json:"rules"`
}

// Layer is a set of files. A file belongs to the first layer that includes it.
type Layer struct {
	Name        string      `json:"name"`
	Include     []string    `json:"include"`
	MayDependOn []string    `json:"mayDependOn"`
	Severity    Severity    `json:"severity,omitempty"`
	Enforcement Enforcement `json:"enforcement,omitempty"`
}

func (l Layer) mayImport(other string) bool {
	return other == l.Name || slices.Contains(l.MayDependOn, other) || slices.Contains(l.MayDependOn, "*")
}

// Forbidden bans imports from some files to others.
type Forbidden struct {
	ID          string      `json:"id,omitempty"`
	From        []string    `json:"from"`
	To          []string    `json:"to"`
	Severity    Severity    `json:"severity,omitempty"`
	Enforcement Enforcement `json:"enforcement,omitempty"`
	Title       string      `json:"title,omitempty"`
	Message     string      `json:"message,omitempty"`
	Remediation string      `json:"remediation,omitempty"`
}

// Rules tunes the built-in rules. Dependencies stands for the layers and the forbidden dependencies.
type Rules struct {
	Dependencies  Rule `json:"dependencies"`
	Cycles        Rule `json:"cycles"`
	Scope         Rule `json:"scope"`
	Reuse         Rule `json:"reuse"`
	TestCompanion Rule `json:"testCompanion"`
}

// Rule is the setting of one built-in rule.
type Rule struct {
	Enabled      bool         `json:"enabled"`
	Severity     Severity     `json:"severity,omitempty"`
	MinimumScore float64      `json:"minimumScore,omitempty"`
	IgnoreKinds  []graph.Kind `json:"ignoreKinds,omitempty"`
}

func (r Rule) counts(e graph.Edge) bool {
	return r.Enabled && !slices.ContainsFunc(e.Kinds, func(k graph.Kind) bool {
		return slices.Contains(r.IgnoreKinds, k)
	})
}

// DefaultPolicy scans everything, and objects only to cycles.
func DefaultPolicy() Policy {
	return Policy{
		Version:                 version,
		Mode:                    Review,
		ConfidenceThreshold:     .8,
		BlockOn:                 []Severity{critical, high},
		MaxFilesPerChange:       40,
		Ignore:                  []string{},
		SourceRoots:             []string{},
		ForbiddenDependencies:   []Forbidden{},
		Layers:                  []Layer{},
		DeniedExternalPackages:  []string{},
		AllowedExternalPackages: []string{},
		Rules: Rules{
			Dependencies:  Rule{Enabled: true},
			Cycles:        Rule{Enabled: true, Severity: high},
			Scope:         Rule{Enabled: true, Severity: high},
			Reuse:         Rule{Enabled: true, Severity: warning, MinimumScore: .72},
			TestCompanion: Rule{Severity: warning},
		},
	}
}

// ReadPolicy returns the defaults for whatever is missing or invalid, and says so in the policy's Source.
// Only a mode that cannot be read is taken as strict, so that damage to the file does not lift its limits.
func ReadPolicy(file string) Policy {
	p := DefaultPolicy()
	p.File = file
	value, ok := p.read()
	f := p.top(value)
	if !ok || !f.object("version mode confidenceThreshold blockOn ignore sourceRoots maxFilesPerChange "+
		"requireContractForWrites "+
		"forbiddenDependencies layers deniedExternalPackages allowedExternalPackages enforceExternalAllowlist rules") {
		if !p.Missing {
			p.Mode = Strict
		}
		return p
	}

	f.key("version").expected().version()
	if f.key("mode").present {
		p.Mode = Strict
	}

	choose(f.key("mode").expected(), &p.Mode, Review, Strict)
	f.key("confidenceThreshold").expected().share(&p.ConfidenceThreshold)
	chooseSeveral(f.key("blockOn").expected(), &p.BlockOn, severities()...)
	f.key("ignore").expected().texts(&p.Ignore)
	f.key("sourceRoots").expected().texts(&p.SourceRoots)
	f.key("maxFilesPerChange").expected().count(&p.MaxFilesPerChange)
	f.key("requireContractForWrites").expected().boolean(&p.RequireContractForWrites)
	f.key("deniedExternalPackages").expected().texts(&p.DeniedExternalPackages)
	f.key("allowedExternalPackages").expected().texts(&p.AllowedExternalPackages)
	f.key("enforceExternalAllowlist").expected().boolean(&p.EnforceExternalAllowlist)
	p.readLayers(f.key("layers").expected().items())
	for _, item := range f.key("forbiddenDependencies").expected().items() {
		if item.object("id from to severity enforcement title message remediation") {
			p.ForbiddenDependencies = append(p.ForbiddenDependencies, readForbidden(item))
		}
	}

	if rules := f.key("rules").expected(); rules.object("dependencies cycles scope reuse testCompanion") {
		p.Rules.Dependencies.read(rules.key("dependencies"), "enabled ignoreKinds")
		p.Rules.Cycles.read(rules.key("cycles"), "enabled severity ignoreKinds")
		p.Rules.Scope.read(rules.key("scope"), "enabled severity")
		p.Rules.Reuse.read(rules.key("reuse"), "enabled severity minimumScore")
		p.Rules.TestCompanion.read(rules.key("testCompanion"), "enabled severity")
	}
	return p
}

func (p *Policy) readLayers(items []field) {
	named := map[string]bool{}
	var targets []field
	for _, item := range items {
		if !item.object("name include mayDependOn severity enforcement") {
			continue
		}

		var l Layer
		item.key("name").required().text(&l.Name)
		if named[l.Name] && l.Name != "" {
			item.key("name").refuse("%q is also the name of an earlier layer", l.Name)
		}

		named[l.Name] = true
		item.key("include").required().texts(&l.Include)
		allowed := item.key("mayDependOn")
		allowed.texts(&l.MayDependOn)
		if !allowed.present {
			allowed.refuse("is required: [] allows no other layer")
		} else if len(l.MayDependOn) > 0 {
			targets = append(targets, allowed.items()...)
		}

		choose(item.key("severity"), &l.Severity, severities()...)
		choose(item.key("enforcement"), &l.Enforcement, blocks, onlyReviewed)
		p.Layers = append(p.Layers, l)
	}

	for _, target := range targets {
		if name := target.value.Text; name != "*" && !named[name] {
			target.doubt(fmt.Sprintf("no layer is called %q", name))
		}
	}
}

func readForbidden(f field) (r Forbidden) {
	f.key("id").text(&r.ID)
	f.key("from").required().texts(&r.From)
	f.key("to").required().texts(&r.To)
	choose(f.key("severity"), &r.Severity, severities()...)
	choose(f.key("enforcement"), &r.Enforcement, blocks, onlyReviewed)
	f.key("title").text(&r.Title)
	f.key("message").text(&r.Message)
	f.key("remediation").text(&r.Remediation)
	return r
}

func (r *Rule) read(f field, keys string) {
	if f.object(keys) {
		f.key("enabled").boolean(&r.Enabled)
		choose(f.key("severity"), &r.Severity, severities()...)
		f.key("minimumScore").share(&r.MinimumScore)
		chooseSeveral(f.key("ignoreKinds"), &r.IgnoreKinds, graph.TypeOnly, graph.Dynamic, graph.Test,
			graph.Conditional)
	}
}

// WouldBlock reports whether a new finding fails a check in strict mode.
func (p *Policy) WouldBlock(f Finding) bool {
	return f.Enforcement == blocks && slices.Contains(p.BlockOn, f.Severity)
}

// layering returns a function that names a file's layer, or gives "".
func (p *Policy) layering() func(file string) string {
	includes := make([]globs, len(p.Layers))
	for i, l := range p.Layers {
		includes[i] = compile(l.Include)
	}

	return func(file string) string {
		if i := slices.IndexFunc(includes, func(g globs) bool { return g.match(file) }); i >= 0 {
			return p.Layers[i].Name
		}
		return ""
	}
}

func (p *Policy) layer(name string) (Layer, bool) {
	if i := slices.IndexFunc(p.Layers, func(l Layer) bool { return l.Name == name }); i >= 0 {
		return p.Layers[i], true
	}
	return Layer{}, false
}
