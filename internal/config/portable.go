package config

import (
	"regexp"
	"strings"
	"sync"

	"agent-kernel/internal/file/textfile"
)

var homePath = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^|[\s"'=:(\x60,\[]|file://)` +
		`((?:/(?:home|Users)/[\pL\pN_][\pL\pN_.-]*|/root)/` +
		`|[A-Za-z]:(?:\\+|/)Users(?:\\+|/)[\pL\pN_][\pL\pN_.-]*)`)
})

// MachinePaths finds the paths that would be wrong on another machine: those in a user's home, and below the given
// folders.
func (f File) MachinePaths(folders ...string) (faults []textfile.Fault) {
	for i, line := range strings.Split(f.Text, "\n") {
		found := ""
		if match := homePath().FindStringSubmatch(line); match != nil {
			found = match[1]
		}

		for _, folder := range folders {
			// A folder at the top, such as /app, is as likely to be a route or a container's.
			if strings.Count(folder, "/") > 1 && strings.Contains(line, folder+"/") {
				found = folder + "/"
			}
		}

		if found != "" {
			faults = append(faults, textfile.Fault{
				File:  f.Name,
				Line:  i + 1,
				Cause: "the path " + found + " belongs to one machine; use one from the project's root",
			})
		}
	}
	return faults
}
