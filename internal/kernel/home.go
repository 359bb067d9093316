package kernel

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// HomeVariable names the folder that holds the store.
const HomeVariable = "AGENT_KERNEL_HOME"

// FindHome returns the absolute path of the folder that holds the store.
func FindHome() (string, error) {
	home := os.Getenv(HomeVariable)
	if home == "" {
		home = "~/.agent-kernel"
	}

	// No shell expands a tilde in an agent's settings file.
	if rest, found := strings.CutPrefix(home, "~/"); found {
		user, err := os.UserHomeDir()
		if err != nil {
			return "", fmt.Errorf("find the store: %w; set %s", err, HomeVariable)
		}
		home = filepath.Join(user, rest)
	}
	return filepath.Abs(home)
}
