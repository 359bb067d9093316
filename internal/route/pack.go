package route

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/file/textfile"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/knowledge"
	"agent-kernel/internal/route/classify"
	"agent-kernel/internal/text/redact"
	"agent-kernel/internal/text/tokens"
	"agent-kernel/internal/text/visible"
)

const (
	// maxPackTokens and the line together leave 200 of a prompt's 500 tokens to the rules.
	maxPackTokens = 200
	maxPackBytes  = 8 << 10
)

// The folders of replacements, from the store's home and from the top of a checkout.
const (
	userPacks       = "packs"
	repositoryPacks = ".agent-kernel/packs"
)

//go:embed packs/*.md
var builtInPacks embed.FS

// pack is the advice for a domain. An empty one says that the line is enough.
type pack struct{ text, source string }

func builtInPack(domain classify.Domain) pack {
	text, _ := builtInPacks.ReadFile("packs/" + string(domain) + ".md") // a test reads them all
	return pack{strings.TrimSpace(textfile.PlainLines(string(text))), "built-in"}
}

// packFor returns the first usable pack of the repository's, the user's and ours, and why it passed others over.
func packFor(ctx context.Context, k *kernel.Kernel, domain classify.Domain) (chosen pack, problems []error) {
	name := string(domain) + ".md"
	paths := []string{filepath.Join(k.Home(), userPacks, name)}

	own, err := repositoryPack(ctx, k, name)
	if err != nil {
		problems = append(problems, err)
	} else if own != "" {
		paths = append([]string{own}, paths...)
	}

	counter := tokens.Open(filepath.Join(k.Home(), "cache"))
	defer counter.Close()

	for _, path := range paths {
		text, err := readPack(path, k.SecretsIn(k.Options.Dir), counter)
		if err == nil {
			return pack{text, path}, problems
		}
		if !errors.Is(err, fs.ErrNotExist) {
			problems = append(problems, passedOver(path, err))
		}
	}
	return builtInPack(domain), problems
}

// passedOver says why a pack is not used, in a way that doctor can tell from a failed hook.
func passedOver(path string, why error) error {
	return kernel.PassedOverError{Cause: fmt.Errorf("the pack %s is not used: %w", path, why)}
}

// errUntrusted is no fault of the pack's, so hooks do not log it.
var errUntrusted = errors.New("the repository's pack is not used until you run `agent-kernel project trust`")

// repositoryPack returns the path of the working checkout's own pack, or "" if it has none.
func repositoryPack(ctx context.Context, k *kernel.Kernel, name string) (string, error) {
	checkout := kernel.CheckoutAt(k.Options.Dir)
	root := fspath.Real(checkout.Repository.Root)
	path := filepath.Join(root, repositoryPacks, name)
	if fspath.TooWide(root) || !fspath.Exists(path) {
		return "", nil
	}

	trusted, err := kernel.View(ctx, k, func(r *db.Reader) (bool, error) { return knowledge.IsTrusted(r, checkout) })
	switch {
	case err != nil:
		return "", err
	case !trusted:
		return "", errUntrusted
	case fspath.Real(path) != path: // it could lead to any of the user's files
		return "", passedOver(path, errors.New("it is reached through a link"))
	}
	return path, nil
}

// readPack reads a replacement. One that is too long is refused whole, since a cut could drop its gravest line.
func readPack(path string, secrets redact.Patterns, counter *tokens.Counter) (string, error) {
	text, err := textfile.Read(path, maxPackBytes)
	if err != nil {
		return "", err
	}
	if err := textfile.Check(text); err != nil {
		return "", err
	}

	text, _ = redact.Storable(secrets.Mask(textfile.PlainLines(text)))
	text = strings.TrimSpace(visible.Markdown(visible.Text(text)))
	if count := counter.Count(text); count > maxPackTokens {
		return "", fmt.Errorf("it has %d tokens, and the limit is %d: shorten it", count, maxPackTokens)
	}
	return text, nil
}
