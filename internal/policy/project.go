package policy

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ProjectFile holds a project's settings, from its root.
const ProjectFile = ".agent-kernel/config.toml"

const maxProjectFileBytes = 1 << 20

// ReadProject returns the [guard] table of the project's settings. What is wrong with it goes into Problems.
func (p *Policy) ReadProject() Pack {
	text, err := readText(filepath.Join(p.Root, ProjectFile), maxProjectFileBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return Pack{}
	} else if err != nil {
		p.problem(ProjectFile, "%v", err)
		return Pack{}
	}
	var file struct {
		Guard Pack `toml:"guard"`
	}
	err = toml.NewDecoder(strings.NewReader(text)).DisallowUnknownFields().Decode(&file)
	var unknown *toml.StrictMissingError
	var broken *toml.DecodeError
	switch {
	case errors.As(err, &unknown):
		for _, e := range unknown.Errors {
			line, _ := e.Position()
			p.problem(fmt.Sprintf("%s:%d", ProjectFile, line), "unknown key %s", strings.Join(e.Key(), "."))
		}
	case errors.As(err, &broken):
		line, column := broken.Position()
		p.problem(fmt.Sprintf("%s:%d:%d", ProjectFile, line, column), "%s; the rules from there on do not apply", strings.TrimPrefix(broken.Error(), "toml: "))
	case err != nil:
		p.problem(ProjectFile, "%v", err)
	}
	return file.Guard
}

// Digest identifies what is loosened. It is "" if nothing is.
func (l Loosening) Digest() string {
	if len(l.Exempt)+len(l.SkipFiles) == 0 {
		return ""
	}
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q", l.Exempt, l.SkipFiles)))
}

var errTooLarge = errors.New("it is too large")

// readText reads a regular file of at most limit bytes, as UTF-8 unless it is marked otherwise.
func readText(path string, limit int64) (string, error) {
	if info, err := os.Stat(path); err != nil {
		return "", err
	} else if !info.Mode().IsRegular() {
		return "", errors.New("it is not a regular file")
	} else if info.Size() > limit {
		return "", errTooLarge
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return decoded(io.LimitReader(file, limit))
}

func decoded(from io.Reader) (string, error) {
	text, err := io.ReadAll(transform.NewReader(from, unicode.BOMOverride(transform.Nop)))
	return string(text), err
}
