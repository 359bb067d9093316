// Package rules judges a shell command, without running it, by how hard its effect is to undo.
//
// Package shell follows the script and hands over each command that would run. Wrappers such as sudo and ssh are
// peeled off, and what remains is looked up in the rule tables, one file for each family of tools.
// It is a tripwire for accidents, not a sandbox: it does not see into script files, Makefiles or programs.
package rules

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/shell"
)

const (
	// gitTimeout covers all questions to git in one judgement. Without an answer, the stricter verdict stands.
	gitTimeout  = 3 * time.Second
	maxFindings = 20
	maxPart     = 300 // bytes
)

// Command judges a command line.
func Command(ctx context.Context, text string, s Setting) Verdict {
	j := newJudge(ctx, s)
	text = shell.Sanitize(text)
	j.walker.Script(j.scope(), text, "")
	for i := 0; i < len(j.traps); i++ { // a trap may set another
		j.traps[i]()
	}
	if j.walker.Exceeded() {
		j.cannotRead("shell.too-large", text)
	}
	for key, content := range j.contents {
		j.noteText(key, content)
	}

	return j.finish()
}

// Write judges an agent's file tool that writes path, which counts from the working folder.
// Only the self-protection rules apply.
func Write(path string, s Setting) Verdict {
	c, name := fileToolCall(context.Background(), path, s)
	c.touch(name, true)
	return c.finish()
}

// Remove judges an agent's file tool that deletes or empties path, as the same command would be judged.
func Remove(ctx context.Context, path string, s Setting) Verdict {
	c, name := fileToolCall(ctx, path, s)
	c.touch(name, true)
	if fspath.Exists(name) {
		c.remove(name, false)
	}
	return c.finish()
}

func fileToolCall(ctx context.Context, path string, s Setting) (c call, absolute string) {
	j := newJudge(ctx, s)
	name := filepath.ToSlash(shell.Sanitize(path))
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		name = j.Home + "/" + rest
	}
	c = call{judge: j, Call: shell.Call{Scope: j.scope(), Source: path}}
	return c, c.Abs(name)
}

// A judge holds what is learned while one command line is followed. It is the walker's Host.
type judge struct {
	Setting // with forward slashes
	ctx     context.Context
	walker  shell.Walker
	verdict Verdict
	noted   map[string]bool // the entries of Commands and Writes

	launchers [][]string // the commands around the one that is being judged

	deadline time.Time
	places   *places

	contents   map[string]string // of the files that the command line itself writes
	made       []string          // folders that it creates
	traps      []func()          // judged last, when their variables have their values
	moves      []move
	selections []selection // by token
	shown      string      // the file whose committed version it last printed
	stashed    *saving     // it has put the uncommitted changes in the stash
	copied     []saving
	added      bool // it has staged files
	switched   bool // it has changed branch
	gitMoved   bool // it has changed a repository, so git's answers are out of date
}

func newJudge(ctx context.Context, s Setting) *judge {
	for _, folder := range []*string{&s.Dir, &s.Home, &s.StoreHome} {
		if *folder != "" {
			*folder = filepath.ToSlash(filepath.Clean(shell.Sanitize(*folder)))
		}
	}

	if s.Home == "" {
		s.Home = remoteHome
	}
	if !shell.IsAbs(s.Dir) {
		s.Dir = s.Home
	}

	j := &judge{
		Setting:  s,
		ctx:      ctx,
		deadline: time.Now().Add(gitTimeout),
		noted:    map[string]bool{},
		contents: map[string]string{},
	}
	j.walker.Host = recorder{j}
	return j
}

func (j *judge) scope() *shell.Scope { return shell.NewScope(shell.Local, j.Dir, j.Home, j.Getenv) }

func (j *judge) finish() Verdict {
	v := j.verdict
	for _, made := range j.made {
		if shell.IsAbs(made) && shell.Known(made) {
			v.Made = append(v.Made, filepath.FromSlash(made))
		}
	}

	slices.SortStableFunc(v.Findings, func(a, b Finding) int { return int(b.Level - a.Level) })
	v.Findings = v.Findings[:min(len(v.Findings), maxFindings)]
	return v
}

func (j *judge) note(list *[]string, kind, entry string) {
	if !j.noted[kind+entry] {
		j.noted[kind+entry] = true
		*list = append(*list, entry)
	}
}

// add records that part breaks a rule.
func (j *judge) add(r rule, part string, effects ...Effect) {
	if (j.Exempt != nil && j.Exempt(r.id)) || (!j.Agent && strings.HasPrefix(r.id, "self.")) {
		return
	}
	if len(part) > maxPart {
		part = strings.ToValidUTF8(part[:maxPart], "") + "…"
	}

	part = strings.TrimSpace(shell.Plain(part))
	v := &j.verdict
	v.Level = max(v.Level, r.level)
	i := slices.IndexFunc(v.Findings, func(f Finding) bool { return f.Rule == r.id && f.Part == part })

	if i < 0 {
		i = len(v.Findings)
		v.Findings = append(v.Findings, Finding{
			Level:   r.level,
			Rule:    r.id,
			Part:    part,
			Reason:  r.reason,
			Instead: r.instead,
		})
	}

	v.Findings[i].Effects = append(v.Findings[i].Effects, effects...)
}

// Unreadable implements shell.Host.
func (j *judge) Unreadable(script string) { j.cannotRead("shell.unparsed", script) }

// ForkBomb implements shell.Host.
func (j *judge) ForkBomb(source string) { j.add(ruleByID("system.fork-bomb"), source) }

// cannotRead asks about text that was not followed to its end, if it holds a destructive word.
func (j *judge) cannotRead(id, text string) {
	const destructive = "rm rimraf rmtree shred unlink truncate dd mkfs wipefs delete destroy drop dropdb " +
		"dropdatabase deletemany flushall flushdb reset restore checkout clean prune purge force terminate " +
		"uninstall chmod chown curl wget"

	words := strings.Fields(destructive)
	if j.Agent {
		words = append(words, "ak", "approve", "remember", "forget", "trust", "bypass", "hookspath")
	}

	lower := strings.ToLower(text)
	for word := range strings.FieldsFuncSeq(lower, func(r rune) bool { return (r < 'a' || r > 'z') && r != '_' }) {
		if slices.Contains(words, word) {
			j.add(ruleByID(id), word)
			return
		}
	}

	for _, phrase := range []string{"push -f", "branch -d", "stash clear", "down -v", "--no-verify", "agent-kernel"} {
		if strings.Contains(lower, phrase) && (j.Agent || strings.Contains(phrase, " ")) {
			j.add(ruleByID(id), phrase)
			return
		}
	}
}
