package graph

// Coverage says what a scan could not see, and how much work it was.
type Coverage struct {
	Unresolved  []UnresolvedImport `json:"unresolvedImports"`
	Skipped     []Skip             `json:"skipped"`
	Problems    []Problem          `json:"problems"`
	FilesParsed int                `json:"filesParsed"`
	FilesCached int                `json:"filesCached"`
}

// UnresolvedImport points into the project at something that is missing, as generated code is before a build.
type UnresolvedImport struct {
	From      string `json:"from"`
	Specifier string `json:"specifier"`
	Line      int    `json:"line"`
	Kinds     []Kind `json:"-"`
}

// Skip is a source file, or a folder with a closing slash, that was not scanned.
type Skip struct {
	Path   string     `json:"path"`
	Reason SkipReason `json:"reason"`
}

// SkipReason says why something was not scanned.
type SkipReason string

// The reasons.
const (
	GitIgnored       SkipReason = "gitignored"
	Excluded         SkipReason = "excluded"
	NotIncluded      SkipReason = "outside-source-roots"
	Dependencies     SkipReason = "dependencies"
	NestedRepository SkipReason = "nested-repository"
	NotBuilt         SkipReason = "not-built"
	Own              SkipReason = "agent-kernel"
	Symlink          SkipReason = "symlink"
	TooLarge         SkipReason = "too-large"
	Binary           SkipReason = "binary"
	Unreadable       SkipReason = "unreadable"
)

// Surprising reports whether neither the user nor the language's customs chose to leave the file out.
func (r SkipReason) Surprising() bool {
	switch r {
	case GitIgnored, Excluded, Dependencies, NotBuilt, NestedRepository, Own:
		return false
	}
	return true
}

// Problem is a fault that the scan went past, such as an open bracket. What could be read of the file is in the graph.
type Problem struct {
	File string `json:"file"`
	// Line is 0 if the fault has no place.
	Line    int    `json:"line,omitempty"`
	Message string `json:"message"`
}
