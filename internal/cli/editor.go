package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
)

// edit lets the user change a text in their editor.
func (c *call) edit(text string) (string, error) {
	editor := strings.TrimSpace(cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR")))
	if editor == "" {
		return "", errors.New("no editor is set: set EDITOR, or give the new text with --text")
	}

	file, err := os.CreateTemp("", program+"-*.md")
	if err != nil {
		return "", err
	}
	defer os.Remove(file.Name())

	_, err = file.WriteString(text + "\n")
	if err := errors.Join(err, file.Close()); err != nil {
		return "", err
	}

	// The setting may hold arguments, as in `code --wait`.
	run := exec.CommandContext(c.ctx, "sh", "-c", editor+` "$1"`, editor, file.Name())
	if runtime.GOOS == "windows" {
		words := append(strings.Fields(editor), file.Name())
		run = exec.CommandContext(c.ctx, words[0], words[1:]...)
	}

	run.Stdin = c.options.Stdin
	run.Stdout = c.options.Stderr
	run.Stderr = c.options.Stderr
	if err := run.Run(); err != nil {
		return "", fmt.Errorf("the editor %q failed, so nothing was changed: %w", editor, err)
	}

	edited, err := os.ReadFile(file.Name())
	if err != nil {
		return "", err
	}
	return decode(string(edited))
}
