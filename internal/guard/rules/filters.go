package rules

import "strings"

// This file notes which files a command reads, since sending its output to one of them empties that file first.

// noteReads tells the walker of the files that a filter or a formatter is given.
func (c call) noteReads() {
	var files []string
	switch c.name {
	case "sed", "awk", "gawk", "mawk", "grep", "egrep", "fgrep", "rg", "jq", "gojq", "jaq":
		// The first operand is the program or the pattern, unless a flag gives that.
		valued := "-e -f --expression --regexp --file --from-file"
		if strings.Contains(c.name, "q") {
			valued = "-f --from-file"
		}
		o := parse(c.args, valued)
		files = o.operands
		if !o.has(valued) {
			files = after(files, 1)
		}
	case "cat", "tac", "sort", "uniq", "head", "tail", "cut", "paste", "join", "comm", "rev", "shuf", "nl", "fmt",
		"fold", "column", "pr",
		"expand", "unexpand", "iconv", "base64", "xxd", "strings", "pv", "zcat", "gzip", "gunzip", "m4", "diff", "yq",
		"xmllint", "mlr",
		"pandoc", "prettier", "gofmt", "goimports", "shfmt", "clang-format", "yapf", "autopep8", "terser", "uglifyjs",
		"python", "perl", "ruby", "php", "node":
		files = parse(c.args, "").operands
	}

	for _, file := range files {
		c.walker.Opens(c.Scope, file)
	}
}
