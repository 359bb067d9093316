package errorlog

import "strings"

// findSite returns the innermost function of the program's own in the stack trace of the message at lines[at], and
// the statement it was running if the trace shows one.
func findSite(lines []line, at int) (function string, statement *line) {
	// Python prints the innermost frame last, above the message.
	for i := at - 1; i >= 0 && (lines[i].kind == frame || lines[i].kind == source); i-- {
		if body := lines[i].body; strings.HasPrefix(body, `File "`) && !isLibrary(body) {
			_, function, _ = strings.Cut(body, ", in ")
			if lines[i+1].kind == source {
				statement = &lines[i+1]
			}
			return function, statement
		}
	}

	for i := at + 1; i < len(lines); i++ {
		l := &lines[i]
		if l.kind != frame {
			if i > at+maxDetails {
				break
			}
			continue
		}

		// Go gives the file on a line of its own.
		inLibrary := isLibrary(l.body) || (isGoCall(l.body) && i+1 < len(lines) && isLibrary(lines[i+1].body))
		function = functionOf(l.body)
		if function != "" && !inLibrary {
			return function, nil
		}
	}

	return "", nil
}

// functionOf returns the function that a frame names, without its package or class, which follow the file's name.
func functionOf(body string) string {
	if isGoCall(body) {
		_, name := splitPath(body[:strings.LastIndexByte(body, '(')])
		_, name, _ = strings.Cut(name, ".")
		return name
	}

	if _, call, ok := strings.Cut(body, " in "); ok && body[0] == '#' { // a debugger or a sanitizer
		return firstField(call)
	}

	call, ok := strings.CutPrefix(body, "at ")
	open := strings.IndexByte(call, '(')
	if !ok || open < 0 {
		return ""
	}
	name := firstField(strings.TrimPrefix(call[:open], "async "))
	return name[strings.LastIndexByte(name, '.')+1:]
}

func isLibrary(frame string) bool {
	if hasAnyPrefix(frame, "runtime.", "testing.", "at java.", "at jdk.", "at sun.", "at org.junit.", "at System.") {
		return true
	}

	for _, mark := range [...]string{
		"node_modules", "(node:", "(<anonymous>)", "-packages/", "/lib/python", "<frozen ", "/pkg/mod/",
		"/go/src/runtime/",
	} {
		if strings.Contains(frame, mark) {
			return true
		}
	}
	return false
}
