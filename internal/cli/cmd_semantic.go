package cli

import (
	urfave "github.com/urfave/cli/v2"

	"agent-kernel/internal/fault"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/semantic"
)

func semanticCommand() *command {
	return &command{
		name: "semantic", summary: "Also find records by their meaning, with a small model on this machine",
		examples: []string{"semantic status"},
		subcommands: []*command{
			{
				name: "enable", summary: "Download the model (23 MB) and index the store",
				about: "The model comes from Hugging Face, or from the mirror in HF_ENDPOINT. None of your text leaves " +
					"the machine. If you interrupt the indexing, it goes on later in the background.",
				examples: []string{"semantic enable", "semantic enable --model ~/models/all-MiniLM-L6-v2"},
				flags: []urfave.Flag{
					textFlag("model", "use the model in this `FOLDER`, laid out as on Hugging Face, and no network"),
				},
				run: enableSemantic,
			},
			{
				name: "status", summary: "Say whether search by meaning is on, and how much is indexed",
				examples:         []string{"semantic status"},
				skipsIndexUpkeep: true,
				run: func(c *call) error {
					return use(c, func(k *kernel.Kernel) (semantic.Status, error) {
						return semantic.ReadStatus(c.ctx, k), nil
					}, c.showSemanticStatus)
				},
			},
			{
				name: "disable", summary: "Go back to words alone, and delete the index of meanings",
				examples: []string{"semantic disable"},
				run: func(c *call) error {
					return use(c, semantic.Disable, func(s semantic.Status) {
						c.printf("Search by meaning is off.\n")
						if s.Folder != "" {
							c.printf("The model was left in %s.\n", s.Folder)
						}
					})
				},
			},
		},
	}
}

func enableSemantic(c *call) error {
	if c.flags.IsSet("model") && c.flags.String("model") == "" {
		return fault.Invalid("--model is empty: name the model's folder, or leave the flag out to download one")
	}

	return use(c, func(k *kernel.Kernel) (semantic.Status, error) {
		downloading := c.progress("Downloading the model")
		defer downloading.finish()
		indexing := c.progress("Indexing by meaning")
		defer indexing.finish()

		return semantic.Enable(c.ctx, k, semantic.Request{
			Folder:      c.flags.String("model"),
			Downloading: downloading.report,
			Indexing: func(done, total int) {
				downloading.finish()
				indexing.report(done, total)
			},
		})
	}, c.showSemanticStatus)
}

func (c *call) showSemanticStatus(s semantic.Status) {
	switch {
	case !s.Enabled:
		c.printf("Search by meaning is off. `%s semantic enable` switches it on.\n", program)
	case s.Problem != "":
		c.printf("Search by meaning is on, but only words are searched: %s.\n%s\n", s.Problem, s.Advice)
	default:
		c.printf("Search by meaning is on.\nModel: %s\nIndexed: %d of %d texts, in %.1f MB\n",
			s.Folder, s.Indexed, s.Documents, float64(s.Bytes)/1e6)
	}
}
