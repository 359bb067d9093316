package errorlog

import "strings"

// A trait is something that a word tells about its line.
type trait uint16

const (
	label       trait = 1 << iota // marks an error when it heads a message: "error", "fatal"
	trouble                       // suggests that something went wrong: "cannot", "refused"
	negation                      // reverses a message
	expectation                   // compares values, as an assertion does
	filler                        // found in any tool's summary, so it identifies nothing
	beforeCode                    // a number after it is an error code
	beforePlace                   // an absolute path after it says where, not what
	calendar                      // part of a date when it stands beside a number
	unit                          // part of a measure when it follows a number
	recovery                      // says that the tool carried on: "skipping", "retrying"
	personal                      // people write it and tools seldom do
)

const longestKnownWord = 16

// traitsOf looks a word up, ignoring case. A switch costs nothing at start-up, unlike a map.
func traitsOf(word string) trait {
	if len(word) > longestKnownWord {
		return 0
	}

	var buf [longestKnownWord]byte
	for i := range len(word) {
		buf[i] = lower(word[i])
	}

	switch string(buf[:len(word)]) {
	case "error", "err":
		return label | trouble | filler | beforeCode
	case "fatal", "panic", "fail", "exception", "critical", "severe", "failed", "failure":
		return label | trouble | filler
	case "errors", "failures", "failing", "fails", "errored", "aborted", "aborting", "abort", "panicked", "exited",
		"terminated", "traceback", "problem", "problems", "unsuccessful", "non-zero", "elifecycle", "uncaught",
		"unhandled":
		return trouble | filler
	case "cannot", "can't", "couldn't", "doesn't", "didn't", "isn't", "won't", "unable":
		return trouble | negation
	case "undefined", "undeclared", "unresolved", "unknown", "unrecognized", "unrecognised", "unexpected",
		"unsupported", "unbound", "unavailable", "unreachable", "unauthorized", "unmet", "unused", "invalid", "illegal",
		"missing", "denied", "refused", "rejected", "forbidden", "timeout", "timed", "exceeded", "deadlock", "conflict",
		"mismatch", "mismatched", "incompatible", "duplicate", "corrupt", "corrupted", "broken", "crashed", "killed",
		"segmentation", "segfault", "overflow", "violation", "violates", "disconnected", "expired", "malformed", "bad",
		"required":
		return trouble
	case "not", "no", "never":
		return negation
	case "assert", "assertion", "asserting", "expect", "expected", "expecting", "want", "wanted", "got", "actual",
		"equal", "equals", "received":
		return expectation
	case "errno", "code", "status", "exit", "returned", "signal":
		return beforeCode | filler
	case "http", "sqlstate", "statuscode", "status_code":
		return beforeCode
	case "in", "from", "at":
		return beforePlace | filler
	case "under", "directory", "inside":
		return beforePlace
	case "a", "an", "the", "of", "or", "and", "to", "with", "for", "was", "were", "has", "have", "had", "is", "are",
		"there", "this", "that", "one", "more", "some", "due", "previous", "above", "following", "during", "see",
		"build", "builds", "command", "commands", "process", "job", "jobs", "step", "script", "task", "run", "ran",
		"test", "tests", "suite", "suites", "spec", "specs", "example", "examples", "assertions", "files",
		"result", "results", "summary", "total", "time", "elapsed", "duration", "passed", "passing", "pass", "skipped",
		"ignored", "measured", "filtered", "out", "pending", "warning", "warnings", "generated", "found", "occurred",
		"compilation", "completed", "finished", "done", "your", "most", "recent", "call", "last", "stack", "trace",
		"backtrace", "stacktrace", "details", "output", "info", "short", "what", "went", "wrong", "ok", "success",
		"collect2", "ld", "linker", "make", "rake", "npm", "caused", "by":
		return filler
	case "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "sept", "oct", "nov", "dec",
		"january", "february", "march", "april", "june", "july", "august", "september", "october", "november",
		"december", "mon", "tue", "wed", "thu", "fri", "sat", "sun", "monday", "tuesday", "wednesday", "thursday",
		"friday", "saturday", "sunday":
		return calendar
	case "ns", "us", "µs", "ms", "s", "m", "h", "d", "sec", "secs", "second", "seconds", "millisecond", "milliseconds",
		"min", "mins", "minute", "minutes", "hour", "hours", "b", "k", "kb", "mb", "gb", "kib", "mib", "gib", "byte",
		"bytes", "am", "pm", "z", "t", "utc", "gmt", "cet", "cest", "est", "edt", "pst", "pdt", "st", "nd", "rd", "th",
		"x", "pt", "px":
		return unit
	case "skipping", "retrying", "ignoring", "falling", "continuing", "deprecated", "deprecation":
		return recovery
	case "i", "we", "my", "our", "me", "why", "how", "let's":
		return personal
	}

	return 0
}

// isErrorClass recognises names such as KeyError and java.io.IOException.
func isErrorClass(word string) bool {
	if len(word) <= len("Error") || word == "Exception" {
		return false
	}
	name := word[strings.LastIndexByte(word, '.')+1:]
	return (strings.HasSuffix(name, "Error") || strings.HasSuffix(name, "Exception")) &&
		isUpper(name[0]) && !isTestName(name)
}

// isErrorCode recognises ENOENT, ERR_MODULE_NOT_FOUND, TS2322, E0433 and ORA-00942.
func isErrorCode(word string) bool {
	letters := 0
	for letters < len(word) && isUpper(word[letters]) {
		letters++
	}

	switch {
	case letters == 0:
		return false
	case letters == len(word):
		return isErrno(word)
	case strings.HasPrefix(word, "ERR_"):
		return true
	}
	number := strings.TrimPrefix(word[letters:], "-")
	return letters <= 4 && len(number) >= 3 && len(number) <= 5 && countDigits(number) == len(number)
}

func isErrno(word string) bool {
	switch word {
	case "EACCES", "EPERM", "EEXIST", "EISDIR", "EMFILE", "EPIPE", "EBUSY", "EINVAL", "EAGAIN", "EROFS", "EXDEV",
		"ETIMEDOUT", "ERESOLVE", "ETARGET", "EINTEGRITY", "EHOSTUNREACH", "ENETUNREACH":
		return true
	}
	return len(word) > 5 && hasAnyPrefix(word, "ENO", "ECONN", "EADDR", "EBAD")
}

// isTestName recognises TestTransfer, test_refund and testUpload, also after a class name.
func isTestName(word string) bool {
	word = word[strings.LastIndexByte(word, '.')+1:]
	return len(word) > 5 && hasAnyPrefix(word, "test", "Test") && (word[4] == '_' || isUpper(word[4]))
}

// isServicePort reports whether a port says which service was meant. Other ports are arbitrary.
func isServicePort(port string) bool {
	switch port {
	case "22", "25", "53", "1433", "1521", "2181", "2375", "3306", "5432", "5672", "6379", "9092", "9200", "11211",
		"27017":
		return true
	}
	return false
}

// isActivity recognises the verbs with which tools report progress.
func isActivity(word string) bool {
	switch word {
	case "Compiling", "Downloading", "Downloaded", "Installing", "Installed", "Collecting", "Fetching", "Resolving",
		"Building", "Checking", "Running", "running", "Finished", "Updating", "Unpacking", "Extracting", "Preparing",
		"Cloning", "Receiving", "Pulling", "Using", "Linking", "Linting", "Loading", "Starting", "Removing", "Locking",
		"Blocking", "Progress", "Successfully", "Requirement", "Auto-merging":
		return true
	}
	return false
}

// isProgram recognises the programs that build scripts usually call.
func isProgram(word string) bool {
	switch word {
	case "go", "cc", "gcc", "g++", "clang", "cargo", "rustc", "java", "javac", "mvn", "gradle", "python", "python3",
		"pip",
		"pytest", "node", "npm", "npx", "pnpm", "yarn", "tsc", "ruby", "perl", "php", "dotnet", "sh", "bash", "git",
		"docker":
		return true
	}
	return false
}

func hasAnyPrefix(s string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if len(s) >= len(prefix) && s[0] == prefix[0] && s[:len(prefix)] == prefix {
			return true
		}
	}
	return false
}

func hasAnySuffix(s string, suffixes ...string) bool {
	for _, suffix := range suffixes {
		if len(s) >= len(suffix) && s[len(s)-1] == suffix[len(suffix)-1] && s[len(s)-len(suffix):] == suffix {
			return true
		}
	}
	return false
}
