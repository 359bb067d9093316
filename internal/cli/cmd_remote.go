package cli

import (
	"errors"
	"fmt"
	"slices"

	urfave "github.com/urfave/cli/v2"

	"agent-kernel/internal/audience"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/remote"
)

func remoteCommand() *command {
	return &command{
		name: "remote", summary: "Share your memory between machines through a git repository",
		examples: []string{"remote sync"},
		subcommands: []*command{
			{
				name: "add", args: "NAME|URL [URL]", summary: "Add a git repository to sync with",
				about: "The name is origin unless one comes before the URL. " +
					"Memories, proposals and lessons travel, and what is approved there is approved here: " +
					"use a private repository that only people you trust can push to.",
				examples: []string{
					"remote add git@example.com:me/memory.git",
					"remote add team git@example.com:team/shop.git --project .",
				},
				flags: []urfave.Flag{textFlag("branch",
					"the `BRANCH` that holds the records, by default "+remote.DefaultRemoteBranch),
					textFlag("project", "carry only this `PROJECT`'s records: an id, a name or a folder"),
					switchFlag("episodes", "also carry episodes")},
				run: func(c *call) error {
					r := remote.Remote{
						URL:      c.args[len(c.args)-1],
						Branch:   c.flags.String("branch"),
						Project:  c.flags.String("project"),
						Episodes: c.flags.Bool("episodes"),
					}
					if len(c.args) > 1 {
						r.Name = c.args[0]
					}

					return use(c, func(k *kernel.Kernel) (remote.Remote, error) {
						return remote.Add(c.ctx, k, r)
					}, func(r remote.Remote) {
						c.printf("%sNothing has been sent yet: run `%s remote sync`.\n", describeRemote(r), program)
					})
				},
			},
			publishing(&command{
				name:    "sync",
				args:    "[NAME]",
				summary: "Receive the other machines' changes, and send this one's",
				about: "In a conflict both versions are kept, and it is reported. " +
					"It exits with 1 if a remote cannot be reached; nothing is lost, and the next run catches up.",
				examples: []string{"remote sync", "remote sync team --dry-run"},
				flags:    []urfave.Flag{dryRunFlag()},
				run:      syncRemotes,
			}),
			{
				name:     "status",
				args:     "[NAME]",
				summary:  "List the remotes and what is not sent yet, without the network",
				examples: []string{"remote status"},
				run: func(c *call) error {
					return use(c, func(k *kernel.Kernel) ([]remote.Status, error) {
						return remote.Statuses(c.ctx, k, c.arg(0))
					}, func(all []remote.Status) {
						for _, s := range all {
							c.printf("%s", describeRemote(s.Remote))
							if s.Unsent != nil {
								c.printf("%s", detail("Not sent yet", describeCounts(*s.Unsent)))
							}
						}
						if len(all) == 0 {
							c.printf("There is no remote. `%s remote add URL` adds one.\n", program)
						}
					})
				},
			},
			{
				name: "remove", args: "NAME", summary: "Stop syncing with a remote; the records stay, here and there",
				examples: []string{"remote remove origin"},
				run: func(c *call) error {
					return use(c, func(k *kernel.Kernel) (remote.Remote, error) {
						return remote.Remove(c.ctx, k, c.arg(0))
					},
						func(r remote.Remote) { c.printf("Removed the remote %s.\n", r.Name) })
				},
			},
		},
	}
}

func describeRemote(r remote.Remote) string {
	episodes := ""
	synced := "never synced"
	if r.Episodes {
		episodes = "with episodes"
	}
	if r.SyncedAt != 0 {
		synced = "synced " + localTime(r.SyncedAt)
	}
	return heading(r.Name, "branch "+r.Branch, episodes, synced) + detail("", r.URL) + detail("Project", r.Project)
}

func describeCounts(c remote.Counts) string {
	if c.Total() == 0 {
		return "nothing"
	}
	return fmt.Sprintf("%d new, %d changed, %d deleted", c.Added, c.Changed, c.Deleted)
}

func syncRemotes(c *call) error {
	var results []remote.SyncResult
	err := use(c, func(k *kernel.Kernel) (_ []remote.SyncResult, err error) {
		results, err = remote.SyncAll(c.ctx, k, c.arg(0), remote.SyncOptions{
			DryRun:         c.flags.Bool("dry-run"),
			MayAskForLogin: isTerminal(c.options.Stdin) && k.CallerCircle() == audience.Person,
		})
		return results, err
	}, func(results []remote.SyncResult) {
		if c.flags.Bool("dry-run") {
			c.printf("A dry run, so nothing was changed:\n")
		}
		for _, r := range results {
			c.printf("%s: received %s; sent %s.\n", r.Remote, describeCounts(r.Received), describeCounts(r.Sent))
			for _, conflict := range r.Conflicts {
				c.printf("%s%s", detail("Conflict in "+conflict.ID, conflict.Outcome),
					detail("Kept as", conflict.KeptAs))
			}

			for _, warning := range r.Warnings[:min(len(r.Warnings), 20)] {
				c.notify("Warning: " + warning)
			}
			if r.Error != "" {
				c.notify(r.Remote + ": " + r.Error)
			}
		}
	})
	if slices.ContainsFunc(results, func(r remote.SyncResult) bool { return r.Error != "" }) {
		return errors.New("the sync is not complete; nothing is lost, and it catches up once the cause above is gone")
	}

	return err
}
