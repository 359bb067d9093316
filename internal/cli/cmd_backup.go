package cli

import (
	"fmt"

	urfave "github.com/urfave/cli/v2"

	"agent-kernel/db"
	"agent-kernel/internal/backup"
	"agent-kernel/internal/file/textfile"
	"agent-kernel/internal/kernel"
)

func backupCommand() *command {
	return &command{
		name: "backup", args: "[FILE]", summary: "Copy the whole store to one file, also while it is in use",
		about:    "Without a file it goes to backups/ in the store's folder, where the automatic backups are too.",
		examples: []string{"backup", "backup ~/memory.db"}, skipsIndexUpkeep: true,
		flags: []urfave.Flag{switchFlag("force", "replace the file if it exists")},
		run: func(c *call) error {
			return use(c, func(k *kernel.Kernel) (backup.File, error) {
				return backup.Make(c.ctx, k, c.arg(0), c.flags.Bool("force"))
			},
				func(b backup.File) { c.printf("Backed up to %s (%s).\n", b.Path, textfile.Size(b.Bytes)) })
		},
		subcommands: []*command{{
			name:     "list",
			summary:  "List the backups in the store's folder, newest first",
			examples: []string{"backup list"},
			run: func(c *call) error {
				return withoutStore(c, backup.List, func(all []backup.File) {
					for _, b := range all {
						c.printf("%s", heading(b.Path, localTime(b.At), textfile.Size(b.Bytes)))
					}
					if len(all) == 0 {
						c.printf("There are no backups yet.\n")
					}
				})
			},
		}},
	}
}

func restoreCommand() *command {
	return &command{
		name: "restore", args: "FILE", summary: "Replace the store by a backup, also while it is in use",
		about: "FILE can also be a name from `backup list`, or latest. It is checked first, " +
			"and what the store held is kept as another backup. What was purged since stays purged. " +
			"For a damaged store, try `doctor --fix` first: it also keeps what is newer than the backup.",
		examples: []string{"restore latest", "restore ~/memory.db"},
		run: func(c *call) error {
			return withoutStore(c, func(o kernel.Options) (backup.Restored, error) {
				return backup.Restore(c.ctx, o, c.arg(0))
			}, func(r backup.Restored) {
				c.printf("Restored %s: %s, %s and %s.\nWhat the store held before is in %s.\n", r.From,
					count(r.Status.ApprovedRules, "rule"),
					count(r.Status.FailureLessons, "lesson"), count(r.Status.Episodes, "episode"), r.Previous)
				if r.StillPurged > 0 {
					c.printf("Left out %s. The backup's file still holds the text.\n",
						count(r.StillPurged, "purged record"))
				}
			})
		},
	}
}

// purging adds --purge to a command that forgets records of a kind.
func purging(kind db.Kind, cmd *command) *command {
	forget := cmd.run
	cmd.flags = append(cmd.flags, switchFlag("purge",
		"also erase every version of its text, for good, and say which copies still hold it"))
	cmd.run = func(c *call) error {
		if !c.flags.Bool("purge") {
			return forget(c)
		}
		return use(c, func(k *kernel.Kernel) (backup.Purged, error) {
			return backup.Purge(c.ctx, k, kind, c.arg(0))
		}, func(p backup.Purged) {
			c.printf("Purged %s from the database, its log and the indexes.\n", p.ID)
			if p.Kind == db.KindMemory || p.Kind == db.KindProposal {
				changed := fmt.Sprintf("sessions %d, episodes %d", p.ChangedSessions, p.ChangedEpisodes)
				c.printf("%s", detail("Also erased from", changed))
			}

			for _, holder := range p.Holders {
				c.printf("%s", detail(map[string]string{
					"backup":   "Still in the backup",
					"export":   "Still in the export or source",
					"file":     "Still in the file",
					"remote":   "Still in git's history and on other machines, if it was synced to",
					"database": "Another record has the same words, in",
				}[holder.Kind], holder.Path))
			}

			if p.Kind == db.KindMemory {
				c.printf("If guidance files have it, run `%s publish`. "+
					"Copies that you made elsewhere are not known here.\n",
					program)
			}
		})
	}

	return cmd
}
