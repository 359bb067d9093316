package checks

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"agent-kernel/internal/file/textfile"
)

// exportPatterns find, by extension, the functions and classes that a file offers. They only feed advice, so a line's
// look is enough.
var exportPatterns = map[string]string{
	"js jsx mjs cjs ts tsx mts cts": `(?m)^export\s+(?:default\s+)?(?:async\s+)?(?:abstract\s+)?` +
		`(?:function[\s*]+|class\s+|const\s+)([\w$]+)`,
	"py":         `(?m)^(?:async\s+)?(?:def|class)\s+([A-Za-z]\w*)`,
	"go":         `(?m)^func\s+(?:\([^)]*\)\s*)?([A-Z]\w*)`,
	"rs":         `(?m)^\s*pub\s+(?:async\s+)?(?:const\s+)?fn\s+(\w+)`,
	"java kt cs": `(?m)^\s*public\s+(?:\w+\s+)*class\s+(\w+)`,
}

// maxTestsRead bounds the search for a test.
const maxTestsRead = 400

var testFolders = []string{"test", "tests", "__tests__", "spec"}

func isTest(name string) bool {
	base := path.Base(name)
	stem := strings.TrimSuffix(base, path.Ext(base))
	return strings.HasPrefix(base, "test_") || base == "conftest.py" ||
		slices.ContainsFunc([]string{"_test", ".test", "_spec", ".spec", "Test", "Tests"}, func(end string) bool {
			return strings.HasSuffix(stem, end)
		}) ||
		slices.ContainsFunc(strings.Split(path.Dir(name), "/"), func(folder string) bool {
			return slices.Contains(testFolders, folder)
		})
}

// UntestedExports advises on what a file newly exports and no test nearby mentions. before returns its earlier text.
func (s *Settings) UntestedExports(name string, before func() string) []Shortfall {
	if !s.AdviseExports || isTest(name) || !s.Holds(name) {
		return nil
	}

	var pattern *regexp.Regexp
	for extensions, source := range exportPatterns {
		if hasExtension(name, extensions) {
			pattern = regexp.MustCompile(source)
		}
	}

	if pattern == nil {
		return nil
	}

	exportsIn := func(text string) (names []string) {
		for _, match := range pattern.FindAllStringSubmatch(text, -1) {
			names = append(names, match[1])
		}
		return names
	}

	text, _ := textfile.Read(s.Path(name), maxNoteBytes) // what cannot be read exports nothing
	untested := exportsIn(text)
	if len(untested) > 0 {
		old := exportsIn(before())
		untested = slices.DeleteFunc(untested, func(export string) bool { return slices.Contains(old, export) })
	}

	dropMentioned := func(test string) {
		untested = slices.DeleteFunc(untested, func(export string) bool { return strings.Contains(test, export) })
	}

	_, inlineTests, _ := strings.Cut(text, "#[cfg(test)]")
	dropMentioned(inlineTests)
	if len(untested) == 0 {
		return nil
	}

	for _, test := range s.testsNear(name) {
		text, _ := textfile.Read(s.Path(test), maxNoteBytes)
		dropMentioned(text)
		if len(untested) == 0 {
			return nil
		}
	}

	return []Shortfall{{
		Rule: "untested-export",
		Message: fmt.Sprintf("%s newly exports %s, which no test nearby mentions. Consider adding one.",
			name, strings.Join(untested[:min(len(untested), 5)], ", ")),
	}}
}

// testsNear lists the tests beside a file, and those in the test folders above it, nearest first.
func (s *Settings) testsNear(name string) (tests []string) {
	project := os.DirFS(s.Root)
	beside, _ := fs.ReadDir(project, path.Dir(name))
	for _, entry := range beside {
		if test := path.Join(path.Dir(name), entry.Name()); entry.Type().IsRegular() && isTest(test) {
			tests = append(tests, test)
		}
	}

	for dir := name; dir != "."; {
		dir = path.Dir(dir)
		for _, folder := range testFolders {
			_ = fs.WalkDir(project, path.Join(dir, folder), func(test string, entry fs.DirEntry, err error) error {
				if err != nil || len(tests) >= maxTestsRead {
					return fs.SkipAll
				}
				if entry.Type().IsRegular() && IsSource(test) {
					tests = append(tests, test)
				}
				return nil
			})
		}
	}

	return tests
}
