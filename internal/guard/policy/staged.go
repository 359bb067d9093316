package policy

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"agent-kernel/internal/file/textfile"
	"agent-kernel/internal/git/gitcmd"
)

// A stagedFile is a regular file that the next commit adds or changes.
type stagedFile struct {
	name string
	// The ids of its content. oldBlob names nothing if the file is new.
	oldBlob, blob string
}

// ScanStaged scans the lines that a commit would add or change. byAgent says that an agent is committing.
func (p *Policy) ScanStaged(ctx context.Context, byAgent bool) (r Report, err error) {
	files, err := p.stagedFiles(ctx)
	if err != nil {
		return r, err
	}

	var blobs strings.Builder
	for _, file := range files {
		blobs.WriteString(file.blob + "\n")
	}

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	cat := gitcmd.Command(ctx, p.Root, "cat-file", "--batch")
	cat.Stdin = strings.NewReader(blobs.String())
	out, err := cat.StdoutPipe()
	if err == nil {
		err = cat.Start()
	}
	if err != nil {
		return r, err
	}

	contents := bufio.NewReader(out)
	for _, file := range files {
		text, err := nextBlob(contents)
		if err != nil && !errors.Is(err, textfile.ErrTooLarge) {
			cancel()
			_ = cat.Wait() // it was just ended
			return r, fmt.Errorf("read the staged %s: %w", file.name, err)
		}

		earlier := func() []string { return p.committedVersions(ctx, file) }
		p.scanInto(&r, file.name, text, scope{earlier: earlier, onlyChanged: true, byAgent: byAgent}, err)
	}

	return r, cat.Wait()
}

func (p *Policy) stagedFiles(ctx context.Context) (files []stagedFile, err error) {
	diff := gitcmd.Command(ctx, p.Root, "diff", "--cached", "--raw", "-z", "--no-abbrev", "--find-renames",
		"--diff-filter=AMRT")

	// `git commit -a` and `git commit FILE` show their hook an index of their own.
	if index := os.Getenv("GIT_INDEX_FILE"); index != "" {
		diff.Env = append(diff.Env, "GIT_INDEX_FILE="+index)
	}

	listed, err := gitcmd.Output(diff)
	if err != nil {
		// Where git refuses the repository, diff only prints its usage. Any other command names the cause.
		_, cause := gitcmd.Output(gitcmd.Command(ctx, p.Root, "rev-parse", "--git-dir"))
		return nil, cmp.Or(cause, err)
	}

	for entries := gitcmd.Fields(listed, "\x00"); len(entries) >= 2; entries = entries[2:] {
		// :old-mode new-mode old-blob new-blob status, and then the name.
		fields := strings.Fields(entries[0])
		if len(fields) != 5 {
			return nil, fmt.Errorf("git says %q", entries[0])
		}

		file := stagedFile{oldBlob: fields[2], blob: fields[3]}
		if strings.HasPrefix(fields[4], "R") && len(entries) > 2 {
			// A rename has the old name first. The rules go by name, so under other rules every line is new.
			if !p.haveSameRules(entries[1], entries[2]) {
				file.oldBlob = ""
			}
			entries = entries[1:]
		}

		file.name = entries[1]
		if strings.HasPrefix(fields[1], "100") { // links and submodules have other modes
			files = append(files, file)
		}
	}
	return files, nil
}

// haveSameRules reports whether a scan looks for the same things under two names.
func (p *Policy) haveSameRules(name, other string) bool {
	for _, r := range p.content {
		if matchesAny(r.files, name) != matchesAny(r.files, other) {
			return false
		}
	}
	return matchesAny(p.loosening.SkipFiles, name) == matchesAny(p.loosening.SkipFiles, other)
}

// committedVersions returns a file as the commit's parents have it. One that git cannot give excuses no line.
func (p *Policy) committedVersions(ctx context.Context, file stagedFile) (versions []string) {
	for _, object := range []string{file.oldBlob, "MERGE_HEAD:" + file.name} {
		content, err := gitcmd.Output(gitcmd.Command(ctx, p.Root, "cat-file", "blob", object))
		if err != nil {
			continue
		}
		if text, err := textfile.Decode(strings.NewReader(content)); err == nil {
			versions = append(versions, text)
		}
	}
	return versions
}

// nextBlob reads one answer of `git cat-file --batch`: a line that ends with a size, that many bytes, and a line end.
func nextBlob(from *bufio.Reader) (text string, err error) {
	header, err := from.ReadString('\n')
	if err != nil {
		return "", err
	}

	size, err := strconv.ParseInt(strings.TrimSpace(header[strings.LastIndexByte(header, ' ')+1:]), 10, 64)
	if err != nil {
		return "", fmt.Errorf("git says %q", header)
	}

	blob := io.LimitReader(from, size)
	err = textfile.ErrTooLarge
	if size <= maxFileBytes {
		text, err = textfile.Decode(blob)
	}
	if _, failed := io.Copy(io.Discard, io.MultiReader(blob, io.LimitReader(from, 1))); failed != nil {
		return "", failed
	}
	return text, err
}
