package remote

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha1"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"agent-kernel/internal/git/gitcmd"
)

const (
	fetchedRef     = "refs/agent-kernel/fetched"
	outgoingRef    = "refs/agent-kernel/outgoing"
	writerTrailer  = "Sync-Writer: "
	networkTimeout = 10 * time.Minute
	// maxFileBytes leaves room for the largest episode, with its escapes.
	maxFileBytes = 128 << 20
)

var (
	errNeedsLogin = errors.New("git has no login for it: run `agent-kernel remote sync` in a terminal, " +
		"or give git a credential helper")
	errNotPushed = errors.New("the push failed")
	errTooLarge  = fmt.Errorf("it is larger than %d MiB", maxFileBytes>>20)
)

// repository is the local, bare copy of a remote's branch. Nothing is ever checked out.
type repository struct {
	ctx    context.Context
	dir    string
	remote Remote
	// mayAskForLogin is set where a person is there to type one.
	mayAskForLogin bool

	reader   *exec.Cmd
	requests io.WriteCloser
	replies  *bufio.Reader
}

// tree has the id of each file's content, by its path.
type tree map[string]string

func blobID(content []byte) string {
	hash := sha1.New()
	fmt.Fprintf(hash, "blob %d\x00", len(content))
	hash.Write(content)
	return fmt.Sprintf("%x", hash.Sum(nil))
}

func (r *repository) command(ctx context.Context, args ...string) *exec.Cmd {
	// Naming the folder keeps git from taking a damaged cache for a part of some repository above it.
	settings := []string{
		"--git-dir=.",
		"-c", "gc.autoDetach=false",
		"-c", "maintenance.autoDetach=false",
		"-c", "core.ignoreCase=false",
		// What the user has set up for their code is not meant for records. Their logins and proxies still apply.
		"-c", "core.hooksPath=" + os.DevNull,
		"-c", "push.gpgSign=false",
		"-c", "push.pushOption=",
		"-c", "push.recurseSubmodules=no",
	}

	git := gitcmd.Command(ctx, r.dir, append(settings, args...)...)
	if r.mayAskForLogin {
		git.Env = append(git.Env, "GIT_TERMINAL_PROMPT="+cmp.Or(os.Getenv("GIT_TERMINAL_PROMPT"), "1"))
	}
	return git
}

func (r *repository) git(args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(r.ctx, networkTimeout)
	defer cancel()

	out, err := gitcmd.Output(r.command(ctx, args...))
	if err != nil && strings.Contains(err.Error(), "terminal prompts disabled") {
		return "", errNeedsLogin
	}
	return out, err
}

// prepare makes the cache, and clears the locks that a killed git left in it.
func (r *repository) prepare() error {
	if err := os.MkdirAll(r.dir, 0o700); err != nil {
		return err
	}

	_ = filepath.WalkDir(r.dir, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.Name() == "objects" {
			return fs.SkipDir
		}
		if strings.HasSuffix(path, ".lock") && !entry.IsDir() {
			_ = os.Remove(path) // git says so if one stays
		}
		return nil
	})

	_, err := r.git("init", "--quiet", "--bare", "--template=", "--object-format=sha1")
	return err
}

// fetch returns the branch's tip, which is "" if there is no such branch yet, and its commits, newest first.
func (r *repository) fetch() (tip string, history []string, err error) {
	r.close()

	listed, err := r.download()
	if err != nil {
		// If the remote has answered, or git cannot even start here, the cache may be at fault.
		suspectCache := listed != ""
		if !suspectCache {
			suspectCache = r.prepare() != nil
		}
		if suspectCache {
			if removeErr := os.RemoveAll(r.dir); removeErr == nil {
				listed, err = r.download()
			}
		}
	}
	if err != nil {
		return "", nil, fmt.Errorf("fetch from %s: %w", r.remote.URL, err)
	}

	history = strings.Fields(listed)
	if len(history) > 0 {
		tip = history[0]
	}
	return tip, history, nil
}

// download brings the branch into the cache, and lists its commits. If the remote has the branch but it cannot be
// fetched or read, the remote's own listing comes with the error.
func (r *repository) download() (listed string, err error) {
	if err := r.prepare(); err != nil {
		return "", err
	}

	branch := "refs/heads/" + r.remote.Branch
	listed, err = r.git("ls-remote", "--", r.remote.URL, branch)
	if err != nil || !strings.Contains(listed, "\t"+branch+"\n") {
		return "", err
	}

	refspec := "+" + branch + ":" + fetchedRef
	_, err = r.git("fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--", r.remote.URL, refspec)
	if err != nil {
		return listed, err
	}
	if _, err := r.files(fetchedRef); err != nil {
		return listed, err
	}

	return r.git("rev-list", "--topo-order", fetchedRef, "--")
}

// signedSince reports whether a writer made any of the commits after base.
func (r *repository) signedSince(base, tip, writer string) (bool, error) {
	if tip == base || writer == "" {
		return false, nil
	}

	commits := tip
	if base != "" {
		commits = base + ".." + tip
	}
	found, err := r.git("rev-list", "-1", "--fixed-strings", "--grep="+writerTrailer+writer, commits, "--")
	return found != "", err
}

// files lists a commit's regular files. The commit "" has none.
func (r *repository) files(commit string) (tree, error) {
	files := tree{}
	if commit == "" {
		return files, nil
	}

	listed, err := r.git("ls-tree", "-r", "-z", commit)
	for _, entry := range gitcmd.Fields(listed, "\x00") {
		facts, path, _ := strings.Cut(entry, "\t")
		if fields := strings.Fields(facts); len(fields) == 3 && strings.HasPrefix(fields[0], "100") { // mode, type, id
			files[path] = fields[2]
		}
	}
	return files, err
}

// read returns a file's content, through one git process that stays.
func (r *repository) read(id string) ([]byte, error) {
	if r.reader == nil {
		reader := r.command(r.ctx, "cat-file", "--batch")
		requests, _ := reader.StdinPipe() // neither pipe is set yet
		replies, _ := reader.StdoutPipe()
		if err := reader.Start(); err != nil {
			return nil, err
		}
		r.reader = reader
		r.requests = requests
		r.replies = bufio.NewReader(replies)
	}

	var size int
	fmt.Fprintln(r.requests, id)
	header, _ := r.replies.ReadString('\n')
	_, err := fmt.Sscanf(header, id+" blob %d\n", &size)
	if err == nil && size > maxFileBytes {
		r.close()
		return nil, errTooLarge
	}

	content := make([]byte, size+1)
	if err == nil {
		_, err = io.ReadFull(r.replies, content)
	}

	if err != nil {
		r.close()
		_ = os.RemoveAll(r.dir)
		return nil, fmt.Errorf("the cache in %s was damaged, and has been cleared: run this again", r.dir)
	}
	return content[:size], nil
}

func (r *repository) close() {
	if r.reader != nil {
		_ = r.reader.Process.Kill()
		_ = r.reader.Wait()
		r.reader = nil
	}
}

// commit makes a commit on top of parent with the files that write puts. Without any, it returns parent.
func (r *repository) commit(
	parent string,
	write func(put func(path string, content []byte) error) error,
) (string, error) {
	var complaints bytes.Buffer
	importer := r.command(r.ctx, "fast-import", "--quiet", "--force", "--done")
	importer.Stderr = &complaints
	var stream *bufio.Writer
	var input io.WriteCloser

	err := write(func(path string, content []byte) error {
		if stream == nil {
			input, _ = importer.StdinPipe() // it is not set yet
			if err := importer.Start(); err != nil {
				return err
			}
			stream = bufio.NewWriter(input)
			r.beginCommit(stream, parent)
		}
		_, err := fmt.Fprintf(stream, "M 100644 inline %s\ndata %d\n%s\n", path, len(content), content)
		return err
	})
	if stream == nil {
		return parent, err
	}

	if err == nil {
		fmt.Fprintln(stream, "done")
	}

	// Git must be waited for, whatever has failed.
	flushErr := stream.Flush()
	closeErr := input.Close()
	waitErr := importer.Wait()
	if err := errors.Join(err, flushErr, closeErr, waitErr); err != nil {
		return "", fmt.Errorf("make a commit in %s: %w %s", r.dir, err, complaints.String())
	}

	commit, err := r.git("rev-parse", "--verify", outgoingRef)
	return strings.TrimSpace(commit), err
}

func (r *repository) beginCommit(stream io.Writer, parent string) {
	who, err := r.git("var", "GIT_COMMITTER_IDENT")
	if err != nil {
		who = fmt.Sprintf("agent-kernel <agent-kernel@localhost> %d +0000\n", time.Now().Unix())
	}

	// Two machines that count the same error in the same second must not make the same commit.
	message := "Sync records\n\nSync-Id: " + rand.Text() + "\n" + writerTrailer + r.remote.Writer + "\n"
	fmt.Fprintf(stream, "reset %s\ncommit %[1]s\ncommitter %sdata %d\n%s", outgoingRef, who, len(message), message)
	if parent != "" {
		fmt.Fprintf(stream, "from %s\n", parent)
	}
}

// push never forces, so it fails if the branch has moved.
func (r *repository) push(commit string) error {
	if _, err := r.git("push", "--quiet", "--no-verify", "--", r.remote.URL, commit+":refs/heads/"+r.remote.Branch); err != nil {
		return fmt.Errorf("%w: %w", errNotPushed, err)
	}
	return nil
}
