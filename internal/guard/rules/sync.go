package rules

import (
	"path"
	"slices"
	"strings"

	"agent-kernel/internal/file/filepattern"
	"agent-kernel/internal/shell"
)

var syncRules = []rule{
	{
		id:      "sync.rsync-delete",
		level:   Ask,
		reason:  "Deletes whatever the destination has and the source lacks.",
		instead: "Copy without deleting, or preview it: `rsync -av --delete --dry-run SOURCE/ DESTINATION/`.",
	},
	{"sync.rclone", Ask, "Deletes files in remote storage.",
		"Use `rclone copy SOURCE remote:DESTINATION`, or add --dry-run.", []string{
			"rclone sync|bisync|purge|delete|cleanup !-n",
		}},
}

func isRemotePath(word string) bool {
	host, _, found := strings.Cut(word, ":")
	return found && len(host) > 1 && !strings.Contains(host, "/")
}

// synchronizer handles rsync.
func (c call) synchronizer() bool {
	if c.name != "rsync" {
		return false
	}

	o := parse(c.args, "-e -f -T --rsh --exclude --include --filter --exclude-from --include-from --files-from "+
		"--rsync-path --chmod --chown --backup-dir --link-dest --log-file --bwlimit --timeout --port")
	if len(o.operands) < 2 || o.has("-n --dry-run --list-only --help") {
		return true
	}

	sources := o.operands[:len(o.operands)-1]
	destination := last(o.operands)
	deletes := slices.ContainsFunc(o.flags, func(f flag) bool {
		return strings.HasPrefix(f.name, "--del") && f.name != "--delay-updates"
	})
	if deletes && isRemotePath(destination) {
		c.report("sync.rsync-delete", c.rsyncDryRun(o))
	}

	for _, source := range sources {
		if o.has("--remove-source-files") && !isRemotePath(source) {
			c.remove(source, true)
		}
		if isRemotePath(destination) {
			continue
		}

		target := destination
		if !strings.HasSuffix(source, "/") && (deletes || isDir(c.Abs(destination))) {
			target += "/" + path.Base(shell.Plain(source))
		}

		c.write(target, replaces)
		if !o.has("-b -u --backup --update --ignore-existing") {
			c.copyEachOver(source, c.rsyncTarget(source, destination), func(relative string) bool {
				return slices.ContainsFunc(o.values("--exclude"), func(pattern string) bool {
					return filepattern.Match(strings.Trim(shell.Plain(pattern), "/"), relative) ||
						slices.Contains(components(relative), strings.Trim(shell.Plain(pattern), "/"))
				})
			})
		}
		if s, ok := c.selectionOf(target, true); deletes && c.Machine != shell.Disposable {
			id := "unknown"
			if ok {
				id, _ = c.loss(s, true)
			}
			if id != "" {
				c.report("sync.rsync-delete", c.rsyncDryRun(o))
			}
		}
	}

	return true
}

// rsyncTarget is where a source lands: within the destination, unless a slash asks for a folder's contents.
func (c call) rsyncTarget(source, destination string) string {
	if strings.HasSuffix(source, "/") || !isDir(c.Abs(destination)) {
		return destination
	}
	return destination + "/" + path.Base(shell.Plain(source))
}

// rsyncDryRun builds a dry run from the flags that choose files. A flag that names a program or a log is left out:
// a person runs this before approving anything.
func (c call) rsyncDryRun(o options) Effect {
	argv := []string{"rsync", "--dry-run", "--itemize-changes"}
	for _, f := range o.flags {
		switch {
		case oneOf(f.name, "--exclude --include --filter --exclude-from --include-from"):
			argv = append(argv, f.name+"="+shell.Plain(f.value))
		case oneOf(f.name, "-a -r -d -R -C -x --archive --recursive --relative --del --delete --delete-excluded "+
			"--delete-after --delete-before --delete-during --delete-delay"):
			argv = append(argv, f.name)
		}
	}

	argv = append(argv, "--")
	for _, operand := range o.operands {
		argv = append(argv, shell.Plain(operand))
	}
	return Effect{Kind: RsyncDeletes, Dir: c.Scope.Dir, Argv: argv}
}
