package transcript

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	_ "github.com/mattn/go-sqlite3" // OpenCode keeps its sessions in SQLite

	"agent-kernel/internal/failure"
	"agent-kernel/internal/file/jsonfile"
	"agent-kernel/internal/file/sqlitefile"
	"agent-kernel/internal/file/textfile"
)

type openCodeMessage struct {
	Role string
	Time struct{ Created, Completed moment }
	// Summary is true on the message that a compaction leaves, and an object on a user's.
	Summary json.RawMessage
}

type openCodePart struct {
	Type, Text, Tool, Prompt string
	Synthetic, Ignored       bool
	State                    struct {
		Status, Output string
		Input          struct{ Command, Workdir, FilePath, Content, OldString, NewString string }
		Metadata       struct {
			Exit  exitCode
			Files []struct{ FilePath, Diff, Patch string }
		}
	}
}

func (b *builder) openCodePart(info *openCodeMessage, part *openCodePart) outcome {
	m := b.begin("", info.Time.Created)
	b.date(info.Time.Completed)
	switch state := &part.State; part.Type {
	case "text":
		b.isUsersCommand = part.Synthetic && part.Text == "The following tool was executed by the user"
		if (info.Role == user || info.Role == assistant) && !part.Synthetic && !part.Ignored &&
			string(info.Summary) != "true" {
			b.say(m, info.Role, part.Text)
		}
	case "subtask":
		b.notice(part.Prompt) // a slash command's own text, which the subagent's session has
	case "tool":
		if b.isUsersCommand {
			b.userRan(m, state.Input.Command)
			b.isUsersCommand = false
		}

		switch {
		case state.Status != "completed":
		case part.Tool == "bash":
			b.failed(m, state.Input.Command, int(state.Metadata.Exit))
			b.did(m, failure.PastAction{
				Command:  state.Input.Command,
				Dir:      state.Input.Workdir,
				Output:   state.Output,
				ExitCode: int(state.Metadata.Exit),
			})
		case part.Tool == "write" || part.Tool == "edit" || part.Tool == "multiedit" || part.Tool == "apply_patch":
			files := []string{state.Input.FilePath}
			b.did(m, failure.PastAction{
				File:    state.Input.FilePath,
				Old:     state.Input.OldString,
				New:     state.Input.NewString + state.Input.Content,
				IsWhole: part.Tool == "write",
			})
			for _, file := range state.Metadata.Files {
				b.did(m, editOfDiff(file.FilePath, file.Diff+file.Patch))
				files = append(files, file.FilePath)
			}
			b.edited(m, files...)
		}
	case "step-start", "step-finish", "patch", "snapshot", "reasoning", "file", "agent", "retry", "compaction":
	default:
		return unknown
	}

	return understood
}

const maxExportBytes = 128 << 20

// readOpenCodeExport reads what `opencode export` prints.
func readOpenCodeExport(source Source, markers []string) (*Conversation, error) {
	text, err := textfile.Read(source.Path, maxExportBytes)
	data := []byte(text)
	if err = cmp.Or(err, jsonfile.CheckLimits(data)); err != nil {
		return nil, err
	}

	var export struct {
		Info     struct{ ID, ParentID, Directory string }
		Messages []struct {
			Info  openCodeMessage
			Parts []openCodePart
		}
	}
	if !decode(data, &export) || export.Info.ID == "" {
		return nil, errors.New("it is neither OpenCode's database nor the output of `opencode export`")
	}

	b := newBuilder(source, Earlier{}, markers)
	b.facts = Facts{
		Host:    OpenCode,
		Session: export.Info.ID,
		Parent:  export.Info.ParentID,
		Folder:  export.Info.Directory,
	}

	for _, message := range export.Messages {
		for i := range message.Parts {
			b.count(b.openCodePart(&message.Info, &message.Parts[i]))
		}
	}
	return b.finish()
}

// inDatabase reads another program's database and changes nothing. It may run read twice.
func inDatabase[T any](path string, read func(*sql.DB) (T, error)) (T, error) {
	with := func(settings string) (none T, err error) {
		pool, err := sql.Open("sqlite3", sqlitefile.URL(path, settings))
		if err != nil {
			return none, err
		}
		defer pool.Close()
		return read(pool)
	}

	// idle returns when the database was last changed, or 0 while a program has it open.
	idle := func() int64 {
		info, err := os.Stat(path)
		if _, closed := os.Stat(path + "-wal"); err != nil || closed == nil {
			return 0
		}
		return info.ModTime().UnixNano()
	}

	// Even a read-only connection would leave WAL files behind. An immutable one takes no locks, so it counts only if
	// no writer came.
	if since := idle(); since != 0 {
		if result, err := with("mode=ro&immutable=1"); idle() == since {
			return result, err
		}
	}
	return with("mode=ro&_busy_timeout=5000")
}

// roots pairs each session with the one at the top of its chain of parents.
const roots = `WITH RECURSIVE roots (id, root) AS (
	SELECT id, id FROM session WHERE parent_id IS NULL OR parent_id NOT IN (SELECT id FROM session)
	UNION SELECT s.id, r.root FROM session s JOIN roots r ON s.parent_id = r.id) `

// openCodeSessions lists a database's sessions, or one of them with its subagents. Parents come first.
func openCodeSessions(ctx context.Context, pool *sql.DB, path, only string) (sources []Source, err error) {
	rows, err := pool.QueryContext(ctx, roots+`SELECT s.id, s.time_updated,
		(SELECT count(*) || '/' || coalesce(max(p.time_updated), 0) FROM part p WHERE p.session_id = s.id)
		FROM session s JOIN roots r USING (id) WHERE ?1 IN ('', s.id, r.root) ORDER BY s.id <> r.root, s.time_created`,
		only)
	if err != nil {
		return nil, fmt.Errorf("list OpenCode's sessions: %w", err)
	}
	defer rows.Close()

	for rows.Next() {
		source := Source{Agent: OpenCode, Path: path}
		updated := int64(0)
		if err := rows.Scan(&source.Session, &updated, &source.Stamp); err != nil {
			return nil, err
		}
		source.Modified = time.UnixMilli(updated)
		source.Stamp = fmt.Sprint(updated, "/", source.Stamp)
		sources = append(sources, source)
	}

	return sources, rows.Err()
}

// readOpenCodeSession always reads the whole session, because OpenCode changes its rows in place.
func readOpenCodeSession(ctx context.Context, pool *sql.DB, source Source, markers []string) (*Conversation, error) {
	b := newBuilder(source, Earlier{}, markers)
	b.facts = Facts{Host: OpenCode, Session: source.Session}
	if err := pool.QueryRowContext(ctx, roots+
		"SELECT s.directory, iif(r.root = s.id, '', r.root) FROM session s JOIN roots r USING (id) WHERE s.id = ?",
		source.Session).Scan(&b.facts.Folder, &b.facts.Parent); err != nil {
		return nil, err
	}

	rows, err := pool.QueryContext(ctx, `SELECT m.time_created, m.data, p.data FROM message m JOIN part p ON p.message_id = m.id
		WHERE m.session_id = ? ORDER BY m.time_created, m.id, p.id`, source.Session)
	if err != nil {
		return nil, err
	}
	defer rows.Close()

	for rows.Next() {
		var created moment
		var messageData, partData sql.RawBytes
		if err := rows.Scan(&created, &messageData, &partData); err != nil {
			return nil, err
		}

		var info openCodeMessage
		var part openCodePart
		if decode(messageData, &info) && decode(partData, &part) {
			info.Time.Created = cmp.Or(info.Time.Created, created)
			b.count(b.openCodePart(&info, &part))
		} else {
			b.count(unreadable)
		}
	}

	if err := rows.Err(); err != nil {
		return nil, err
	}
	return b.finish()
}
