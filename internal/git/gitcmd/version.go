package gitcmd

import (
	"context"
	"fmt"
	"strings"
)

// The least version of git that has every option that the program gives it, such as rev-parse's --end-of-options.
const leastMajor, leastMinor = 2, 30

// CheckVersion returns an error if the installed git is too old, or does not run.
func CheckVersion(ctx context.Context) error {
	out, err := Output(Command(ctx, "", "version"))
	if err != nil {
		return err
	}

	var major, minor int
	if _, err := fmt.Sscanf(out, "git version %d.%d", &major, &minor); err != nil {
		return fmt.Errorf("git gives its version as %q", strings.TrimSpace(out))
	}
	if major < leastMajor || (major == leastMajor && minor < leastMinor) {
		return fmt.Errorf("git %d.%d is too old: agent-kernel needs %d.%d or later", major, minor, leastMajor, leastMinor)
	}
	return nil
}
