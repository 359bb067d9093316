package cli

import (
	"fmt"
	"math"
	"slices"
	"strings"

	urfave "github.com/urfave/cli/v2"

	"agent-kernel/db"
	"agent-kernel/internal/doctor"
	"agent-kernel/internal/failure"
	"agent-kernel/internal/file/textfile"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/recall"
)

func failureCommand() *command {
	filters := func() []urfave.Flag {
		return selectionFlags(choiceFlag("status", "only this `STATUS`", kernel.Statuses(db.KindLesson)),
			textFlag("type failure-type", "only this `TYPE` of failure"), fileFilterFlag())
	}
	return &command{
		name: "failure", summary: "Save errors with their fixes, and look the fixes up",
		about: "A lesson is one saved error, with its cause and its fix once they are known. " +
			"The hooks save them by themselves, and give an agent the fix when the error comes back.",
		examples: []string{"make test 2>&1 | agent-kernel failure search"},
		subcommands: slices.Concat(captureCommands(), []*command{
			{
				name: "search", args: "[LOG...]", summary: "Find the lessons for a log, an error or a few words",
				about: "A lesson on the same error comes first and says so, whatever folders, line numbers and times have changed. " +
					"The others are only related. The log may come from standard input.",
				examples: []string{
					"make test 2>&1 | agent-kernel failure search",
					`failure search "cannot find module"`,
				},
				flags: queryFlags(filters()),
				run: searching("Nothing is known about this failure. Once it is fixed, record it with `"+program+
					" failure capture`.",
					recall.SearchFailures),
			},
			{
				name: "resolve", args: "ID", summary: "Add the cause and the fix to a lesson",
				examples: []string{`failure resolve 6f3c21 --fix "Sort the ids, then lock."`},
				flags:    append(remedyFlags(), switchFlag("replace", "drop the earlier steps of the fix")),
				run: func(c *call) error {
					resolution := failure.Resolution{ID: c.arg(0), Remedy: c.remedy(), Replace: c.flags.Bool("replace")}
					return use(c, func(k *kernel.Kernel) (*db.Lesson, error) {
						return failure.Resolve(c.ctx, k, resolution)
					},
						func(l *db.Lesson) { c.printf("Resolved failure lesson: %s\n%s", l.ID, describeRemedy(l)) })
				},
			},
			{
				name: "mute", args: "ID", summary: "Stop showing a lesson to agents",
				about:    "The lesson gets the status rejected. It is still counted, and a search still finds it.",
				examples: []string{"failure mute 6f3c21", "failure mute 6f3c21 --undo"},
				flags:    []urfave.Flag{switchFlag("undo", "show it to agents again")},
				run:      muteLesson,
			},
			{
				name: "list", summary: "List lessons, the most recently seen first",
				examples: []string{"failure list --project . --since 7d"},
				flags:    filters(),
				run:      listing("No failure lessons.", failure.Lessons, describeLesson),
			},
			{
				name: "show", args: "ID", summary: "Print a lesson as JSON or Markdown",
				about:    "A signature or a fingerprint will do for the id.",
				examples: []string{"failure show 6f3c21 --markdown"},
				flags:    []urfave.Flag{switchFlag("markdown", "print Markdown instead of JSON")},
				run: func(c *call) error {
					lookUp := func(k *kernel.Kernel) (*db.Lesson, error) { return failure.Lesson(c.ctx, k, c.arg(0)) }
					if !c.flags.Bool("markdown") {
						return useJSON(c, lookUp)
					}
					return use(c, lookUp, func(l *db.Lesson) { c.printf("%s", lessonMarkdown(l)) })
				},
			},
			failureStatsCommand(),
			purging(db.KindLesson, &command{
				name: "forget", args: "ID", summary: "Remove a lesson",
				examples: []string{"failure forget 6f3c21"},
				run: func(c *call) error {
					return use(c, func(k *kernel.Kernel) (*db.Lesson, error) {
						return failure.ForgetLesson(c.ctx, k, c.arg(0))
					},
						func(l *db.Lesson) { c.printf("Forgot failure lesson: %s\n", l.ID) })
				},
			}),
		}, promotionCommands(), []*command{{
			name: "validate", summary: "Check every lesson; exit 1 if one is invalid",
			examples: []string{"failure validate"},
			run: func(c *call) error {
				return validate(c, doctor.ValidateLessons, func(err error) error { return err })
			},
		}}),
	}
}

func muteLesson(c *call) error {
	isMuted := !c.flags.Bool("undo")
	return use(c, func(k *kernel.Kernel) (*db.Lesson, error) {
		return failure.Mute(c.ctx, k, c.arg(0), isMuted)
	}, func(l *db.Lesson) {
		if isMuted {
			c.printf("Hooks no longer tell %s.\n", l.ID)
		} else {
			c.printf("Hooks tell %s again.\n", l.ID)
		}
	})
}

func remedyFlags() []urfave.Flag {
	return []urfave.Flag{
		textFlag("cause root-cause", "`WHY` it happened"),
		listFlag("fix fixed-by", "a `STEP` that fixed it; repeat the flag for several"),
		textFlag("rule prevention-rule", "a `RULE` that would prevent it"),
	}
}

func (c *call) remedy() failure.Remedy {
	return failure.Remedy{
		Cause: c.flags.String("cause"),
		Rule:  c.flags.String("rule"),
		Fixes: c.flags.StringSlice("fix"),
	}
}

func captureFlags() []urfave.Flag {
	return slices.Concat([]urfave.Flag{
		textFlag("text error output", "the `LOG`, instead of an argument; - reads standard input"),
		textFlag("command", "the `COMMAND` that failed"),
		numberFlag("exit-code", "its exit `CODE`"),
	}, remedyFlags(), []urfave.Flag{
		textFlag("from agent", "the `AGENT` that met it"),
		textFlag("type failure-type", "its `TYPE`, such as test-failure"),
		listFlag("file files files-touched", "the `FILES` that it concerns"),
		textFlag("project", "its `PROJECT`, instead of the current one"),
		textFlag("signature", "a `NAME` that identifies the error, instead of its log"),
		listFlag("symptoms", "its `SYMPTOMS`, instead of lines of the log"),
		listFlag("tags tag", "`TAGS` to find it by"),
		listFlag("targets", "the `AGENTS` that it is meant for"),
		listFlag("promote-to", "the `KINDS` of memory that it could become"),
		choiceFlag("scope", "the `SCOPE` that it would be proposed in", db.Scopes()),
		textFlag("status", "a new lesson's `STATUS`, instead of captured"),
		textFlag("id", "an `ID` of your own, starting with failure_lesson_"),
		switchFlag("allow-duplicate", "make a new lesson even of a known failure"),
	})
}

func (c *call) failure() (failure.Occurrence, error) {
	log, err := c.text("text", kernel.MaxEvidenceBytes)
	f := failure.Occurrence{
		Remedy:         c.remedy(),
		Log:            log,
		Command:        c.flags.String("command"),
		Signature:      c.flags.String("signature"),
		Symptoms:       c.list("symptoms"),
		Agent:          c.flags.String("from"),
		Type:           c.flags.String("type"),
		Project:        c.flags.String("project"),
		Files:          c.list("file"),
		Tags:           c.list("tags"),
		Targets:        c.list("targets"),
		PromoteTo:      c.list("promote-to"),
		ID:             c.flags.String("id"),
		Scope:          c.flags.String("scope"),
		Status:         c.flags.String("status"),
		AllowDuplicate: c.flags.Bool("allow-duplicate"),
	}
	if c.flags.IsSet("exit-code") {
		f.ExitCode = new(c.flags.Int("exit-code"))
	}

	return f, err
}

func captureCommands() []*command {
	return []*command{
		{
			name: "capture", args: "[LOG...]", summary: "Save an error, or count one that came back",
			about: "The log may come from standard input, up to " + textfile.Size(kernel.MaxEvidenceBytes) +
				"; the lines around its errors are kept. " +
				"The same error from the same command and project is one lesson, and capturing it again prints the known fix.",
			examples: []string{
				`make test 2>&1 | agent-kernel failure capture --command "make test"`,
				`failure capture "listen EADDRINUSE :3000" --fix "Stop the old server."`,
			},
			flags: captureFlags(),
			run: func(c *call) error {
				failed, err := c.failure()
				if err != nil {
					return err
				}
				return use(c, func(k *kernel.Kernel) (failure.Recorded, error) {
					return failure.Record(c.ctx, k, failed)
				}, c.showCaptured)
			},
		},
		{
			name: "learn", args: "[LOG...]", summary: "Capture an error and propose its lesson as a memory",
			examples: []string{`failure learn --fix "Run make generate." --as workflow < build.log`},
			flags:    append(captureFlags(), promotionFlags()...),
			run: func(c *call) error {
				failed, err := c.failure()
				if err != nil {
					return err
				}

				return use(c, func(k *kernel.Kernel) (failure.Learned, error) {
					return failure.Learn(c.ctx, k, failed, c.promotion())
				},
					func(learned failure.Learned) {
						c.showCaptured(learned.Recorded)
						c.showSaved(learned.Proposal)
					})
			},
		},
	}
}

func (c *call) showCaptured(captured failure.Recorded) {
	if captured.Repeat {
		c.printf("Updated existing failure lesson: %s\n%s%s", captured.ID,
			detail("Seen", count(captured.Occurrences, "time")), describeRemedy(captured.Lesson))
	} else {
		c.printf("Captured failure lesson: %s\n", captured.ID)
	}
	if captured.KnownFix != nil {
		c.printf("The same error was fixed elsewhere:\n%s", describeLesson(captured.KnownFix))
	}
}

func lessonMarkdown(l *db.Lesson) string {
	var page strings.Builder
	fmt.Fprintf(&page, "# Failure lesson: %s\n\n%s", brief(l.ErrorSignature, 200), lessonHeading(l))
	section := func(title, marker string, items ...string) {
		if strings.Join(items, "") != "" {
			fmt.Fprintf(&page, "\n## %s\n\n%s%s\n", title, marker, strings.Join(items, "\n"+marker))
		}
	}

	// Indented code, unlike a fence, cannot be closed by the log itself.
	const code = "    "

	section("Command", code, strings.Split(l.Evidence.Command, "\n")...)
	section("Symptoms", code, l.Symptoms...)
	section("Root cause", "", l.RootCause)
	section("Fix", "1. ", l.FixRecipe...)
	section("What changed before it passed", code, strings.Split(l.RepairNote(math.MaxInt), "\n")...)
	section("Prevention rule", "", l.PreventionRule)
	section("Files", "- ", slices.Compact(slices.Sorted(slices.Values(db.NamedFiles(l))))...)
	section("Output", code, strings.Split(l.Evidence.OutputExcerpt, "\n")...)
	return page.String()
}
