package checks

import (
	"context"
	"fmt"
	"strings"
	"time"
	"unicode"

	"agent-kernel/internal/file/filepattern"
)

const (
	filePlaceholder = "{file}"
	fileVariable    = "AGENT_KERNEL_FILE"
)

// Lints reports whether lint_file is for this file.
func (s *Settings) Lints(name string) bool {
	return strings.TrimSpace(s.LintFile) != "" &&
		(len(s.LintFiles) == 0 || filepattern.MatchAny(s.LintFiles, []string{name}))
}

// RunLintFile runs lint_file on a file. Its name never becomes shell syntax or a flag.
func (s *Settings) RunLintFile(ctx context.Context, name string, timeout time.Duration) (Result, error) {
	if strings.IndexAny(name, "-+@") == 0 {
		name = "./" + name
	}

	plain := !strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("./_-+@", r)
	})
	command := strings.ReplaceAll(s.LintFile, filePlaceholder, name)
	if !plain {
		unquote := strings.NewReplacer(`"{file}"`, filePlaceholder, `'{file}'`, filePlaceholder)
		pieces := strings.Split(unquote.Replace(s.LintFile), filePlaceholder)
		for i := 1; i < len(pieces); i++ {
			// Inside a longer quotation, another shell may read the name as code.
			if endsInQuotes(strings.Join(pieces[:i], "")) {
				return Result{}, fmt.Errorf("lint_file was not run on %q: "+
					"such a name is only safe where %s stands outside quotes",
					name, filePlaceholder)
			}
		}

		command = strings.Join(pieces, `"$`+fileVariable+`"`)
	}

	return s.Run(ctx, Check{"lint_file", command}, timeout, fileVariable+"="+name), nil
}

func endsInQuotes(text string) bool {
	var quote byte
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && quote != '\'':
			i++
		case c == quote:
			quote = 0
		case quote == 0 && (c == '\'' || c == '"'):
			quote = c
		}
	}

	return quote != 0
}
