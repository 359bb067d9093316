package cli

import (
	"fmt"

	urfave "github.com/urfave/cli/v2"

	"agent-kernel/db"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/setup"
)

func projectCommand() *command {
	return &command{
		name: "project", summary: "See and correct which folders are one project",
		about: "A git repository becomes a project when something is first saved in it. " +
			"Its worktrees, its subfolders and the repositories that share a remote with it are the same project, " +
			"also after a rename. A PROJECT is given by id, name or folder, and defaults to the current one.",
		examples: []string{"project identify"},
		subcommands: []*command{
			{
				name: "identify", args: "[FOLDER]", summary: "Show a folder's project, making it one if need be",
				examples: []string{"project identify", "project identify ~/notes --name Notes"},
				flags: []urfave.Flag{
					textFlag("name", "give it this `NAME`"),
					textFlag("id project-id", "give it this `ID`"),
				},
				run: func(c *call) error {
					change := kernel.ProjectChange{
						Project: c.arg(0),
						ID:      c.flags.String("id"),
						Name:    c.flags.String("name"),
					}
					return changeProject(c, change, func(p kernel.ProjectInfo) {
						c.printf("Identified project %s at %s\n", p.ID, p.Folder())
					})
				},
			},
			projectTrustCommand(),
			{name: "list", summary: "List the projects", examples: []string{"project list"}, run: listProjects},
			{
				name: "show", args: "[PROJECT]", summary: "Show a project and its checkouts",
				examples: []string{"project show shopfront"},
				run: func(c *call) error {
					return use(c, func(k *kernel.Kernel) (kernel.ProjectInfo, error) {
						return k.Project(c.ctx, c.arg(0))
					}, func(p kernel.ProjectInfo) {
						c.printRow(p.ID, p.Name, p.Folder(), p.Remote)
						for _, checkout := range p.Checkouts {
							c.printf("%s", detail("Checkout", checkout.Root))
						}
					})
				},
			},
			{
				name: "set-id", args: "[PROJECT] [ID]", summary: "Give a project another id; the old one keeps working",
				examples: []string{"project set-id . storefront"},
				flags:    []urfave.Flag{textFlag("id project-id", "the new `ID`, instead of an argument")},
				run: func(c *call) error {
					project, id, err := c.projectAnd("ID", c.optional("id"))
					if err != nil {
						return err
					}
					return changeProject(c, kernel.ProjectChange{Project: project, ID: id},
						func(p kernel.ProjectInfo) { c.printf("Set project ID %s for %s\n", p.ID, p.Folder()) })
				},
			},
			{
				name: "rename", args: "[PROJECT] [NAME]", summary: "Give a project another name",
				examples: []string{`project rename shopfront "Shop front"`},
				run: func(c *call) error {
					project, name, err := c.projectAnd("NAME", nil)
					if err != nil {
						return err
					}
					return changeProject(c, kernel.ProjectChange{Project: project, Name: name},
						func(p kernel.ProjectInfo) { c.printf("Renamed project %s to %s\n", p.ID, p.Name) })
				},
			},
			{
				name:    "split",
				args:    "[FOLDER]",
				summary: "Make a checkout that was joined to a project a project of its own",
				about: "Its worktrees go with it, and so do the records that were saved from them. " +
					"What was sent to a remote already stays there.",
				examples: []string{"project split ~/code/bank --id bank"},
				flags: []urfave.Flag{
					textFlag("name", "give it this `NAME`"),
					textFlag("id project-id", "give it this `ID`"),
				},
				run: splitProject,
			},
			{
				name: "merge", args: "FROM INTO", summary: "Move one project's records and checkouts into another",
				examples: []string{"project merge shopfront-2 shopfront"},
				run: func(c *call) error {
					return use(c, func(k *kernel.Kernel) (kernel.ProjectInfo, error) {
						return k.MergeProjects(c.ctx, c.arg(0), c.arg(1))
					},
						func(p kernel.ProjectInfo) { c.printf("Merged project %s into %s\n", c.arg(0), p.ID) })
				},
			},
		},
	}
}

// projectAnd reads an optional project and then a value, which may have come from a flag.
func (c *call) projectAnd(what string, fromFlag *string) (project, value string, err error) {
	words := c.args
	if fromFlag != nil {
		words = append(words, *fromFlag)
	}
	if len(words) == 1 {
		words = []string{"", words[0]}
	}
	if len(words) != 2 || brief(words[1], 1) == "" {
		return "", "", c.command.misuse("give one new %s", what)
	}

	return words[0], words[1], nil
}

func changeProject(c *call, change kernel.ProjectChange, show func(kernel.ProjectInfo)) error {
	return use(c, func(k *kernel.Kernel) (kernel.ProjectInfo, error) { return k.IdentifyProject(c.ctx, change) }, show)
}

func listProjects(c *call) error {
	type registry struct {
		Projects []kernel.ProjectInfo `json:"projects"`
	}
	return use(c, func(k *kernel.Kernel) (registry, error) {
		projects, err := k.Projects(c.ctx)
		return registry{projects}, err
	}, func(r registry) {
		for _, p := range r.Projects {
			c.printRow(p.ID, p.Name, p.Folder(), p.Remote)
		}
		if len(r.Projects) == 0 {
			c.printf("No projects identified\n")
		}
	})
}

func splitProject(c *call) error {
	change := kernel.ProjectChange{Project: c.arg(0), ID: c.flags.String("id"), Name: c.flags.String("name")}

	return use(c, func(k *kernel.Kernel) (setup.Split, error) {
		return setup.SplitProject(c.ctx, k, change)
	}, func(split setup.Split) {
		c.printf("Split project %s at %s from %s\n", split.ID, split.Folder(), split.From)
		c.printf("%s", detail("Moved", fmt.Sprintf("memories %d, proposals %d, lessons %d, episodes %d, sessions %d",
			split.Moved[db.KindMemory], split.Moved[db.KindProposal], split.Moved[db.KindLesson],
			split.Moved[db.KindEpisode], split.Moved[db.KindSession])))
	})
}
