package shell

const (
	maxSize     = 256 << 10 // bytes of one script
	maxBrackets = 400       // open at once; checked first, because the parser recurses on them
	maxDepth    = 64
	maxSteps    = 20_000  // statements and words
	maxExpanded = 8 << 20 // bytes that all expansions together produce
)

// Exceeded reports whether a limit on size, nesting or work cut the walk short.
func (w *Walker) Exceeded() bool { return w.exceeded }

// Enter counts one step and one level of nesting. If it reports true, Leave must follow.
func (w *Walker) Enter() bool {
	if w.depth >= maxDepth {
		w.exceeded = true
	}
	if !w.spend(0) {
		return false
	}
	w.depth++
	return true
}

// Leave undoes Enter.
func (w *Walker) Leave() { w.depth-- }

// Work counts steps of the Host's own against the limit, and reports whether it may go on.
func (w *Walker) Work(steps int) bool {
	w.steps += steps
	return w.spend(0)
}

// spend counts one step and some bytes of expansion, and reports whether the walk may go on.
func (w *Walker) spend(bytes int) bool {
	w.steps++
	w.expanded += bytes
	w.exceeded = w.exceeded || w.steps > maxSteps || w.expanded > maxExpanded
	return !w.exceeded
}

func bracketDepth(script string) (deepest int) {
	depth := 0
	for i := range len(script) {
		switch script[i] {
		case '(', '{':
			depth++
			deepest = max(deepest, depth)
		case ')', '}':
			depth = max(0, depth-1)
		}
	}

	return deepest
}
