package errorlog_test

import (
	"fmt"
	"testing"

	"agent-kernel/internal/text/errorlog"
)

func TestFilesOfOneNameInTwoFoldersAreTwoFailures(t *testing.T) {
	for format, folders := range map[string][2]string{
		"Error: Cannot find module './%s/index.js'":                               {"cart", "auth"},
		"Error [ERR_MODULE_NOT_FOUND]: Cannot find module '/srv/app/%s/index.js'": {"cart", "auth"},
		"a.c:1:10: fatal error: %s/errors.h: No such file or directory":           {"mysql", "libpq"},
		"make: *** No rule to make target '%s/main.o', needed by 'all'.  Stop.":   {"server", "client"},
		"fatal: pathspec '%s/index.ts' did not match any files":                   {"web", "api"},
		"cat: config/%s/app.yml: No such file or directory":                       {"dev", "prod"},
	} {
		a := errorlog.Parse(fmt.Sprintf(format, folders[0]))
		b := errorlog.Parse(fmt.Sprintf(format, folders[1]))
		if a.Signature() == b.Signature() || errorlog.Compare(a, b).Same {
			t.Errorf("%q is one failure for %v", format, folders)
		}
	}
}
