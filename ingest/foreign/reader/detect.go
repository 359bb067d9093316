package reader

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"agent-kernel/ingest/foreign"
)

func detect(ctx context.Context, path string) (foreign.Format, error) {
	if isFolder(path) {
		return detectFolder(path)
	}

	switch {
	case isPluginExport(path):
		return foreign.Mem0, nil
	case isMarkdown(path) && isMemoryFolder(filepath.Dir(path)):
		return foreign.ClaudeMemory, nil
	case isMarkdown(path):
		return foreign.Markdown, nil
	}

	head, _ := headOf(path) // opening it gives the error again
	binary := slices.ContainsFunc([]string{sqliteMagic, zipMagic, gzipMagic}, func(magic string) bool {
		return bytes.HasPrefix(head, []byte(magic))
	})
	from, err := openTables(ctx, path)
	if err != nil && !binary {
		return "", errors.Join(ErrUnknown, err)
	}
	if err != nil {
		return "", err
	}

	format := formatOf(from)
	switch err := from.close(); {
	case err != nil || format != "":
		return format, err
	case binary:
		return "", fmt.Errorf("%s is not data of a known tool: `agent-kernel import --help` lists them", path)
	}
	return "", ErrUnknown
}

func detectFolder(folder string) (foreign.Format, error) {
	if isMemoryFolder(folder) || (len(glob(folder, "{,-*/,projects/*/}memory/"+memoryIndex)) > 0 &&
		len(glob(folder, "memory/gotchas.md")) == 0 && !isProjectRoot(folder)) {
		return foreign.ClaudeMemory, nil
	}

	var found []string
	for _, t := range tabulars() {
		if len(t.filesIn(folder)) > 0 {
			found = append(found, string(t.format))
		}
	}

	if len(rootGuidance(folder)) > 0 || len(glob(folder, "{*.mdc,rules/*.mdc,gotchas.md}")) > 0 {
		found = append(found, string(foreign.Markdown))
	}

	switch len(found) {
	case 0:
		return "", ErrUnknown
	case 1:
		return foreign.Format(found[0]), nil
	}
	return "", fmt.Errorf("%s holds data of %s: choose one with --from", folder, strings.Join(found, " and "))
}

func isMarkdown(file string) bool {
	return slices.Contains(strings.Fields(".md .mdc .markdown .cursorrules .windsurfrules"),
		strings.ToLower(filepath.Ext(file)))
}

func isMemoryFolder(folder string) bool {
	if filepath.Base(folder) == "memory" && filepath.Base(filepath.Dir(filepath.Dir(folder))) == "projects" &&
		strings.Contains(folder, ".claude") {
		return true
	}
	return isFile(filepath.Join(folder, memoryIndex)) && len(rootGuidance(folder)) == 0 && !isProjectRoot(folder)
}

// isPluginExport reports whether a file is the Markdown that mem0's agent plugin writes.
func isPluginExport(file string) bool {
	if !isMarkdown(file) {
		return false
	}
	if strings.HasPrefix(filepath.Base(file), "mem0-export-") {
		return true
	}
	text, _ := readText(file) // a file that cannot be read is reported when it is imported
	_, _, opens := pluginBlock(text[max(0, strings.Index(text, "---")):])
	return opens
}
