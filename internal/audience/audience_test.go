package audience_test

import (
	"encoding/json"
	"os/exec"
	"reflect"
	"strings"
	"testing"

	"agent-kernel/db"
	"agent-kernel/internal/audience"
)

const output = `Loading customers.csv: Customer 4711
Traceback (most recent call last):
  File "app.py", line 1, in <module>
    import yaml  # the source line
ModuleNotFoundError: No module named 'yaml'`

// storedLesson is a lesson as the first release saved it, with a file that the user happened to save.
func storedLesson() *db.Lesson {
	repair := &db.Repair{
		Files:    []string{"app.py", "notes.txt"},
		Commands: []string{"pip install pyyaml", "echo 'plum = 1' >> settings.ini"},
		Diff:     "@@ notes.txt\n+Ask about the dismissal\n@@ app.py\n-import yml\n+import yaml",
	}
	repair.Summary = db.RepairSummary(repair.Files, repair.Commands)

	return &db.Lesson{
		ID: "lesson", ProjectID: "shop", Project: "shop", Repair: repair, Files: repair.Files,
		Symptoms:  []string{"ModuleNotFoundError: No module named 'yaml'"},
		FixRecipe: []string{repair.Summary, "Activate the environment first."},
		Evidence:  db.Evidence{Command: "python app.py", OutputExcerpt: output, FilesTouched: repair.Files},
	}
}

func checkText(t *testing.T, record db.Record, wanted, unwanted []string) {
	t.Helper()

	encoded, err := json.Marshal(record)
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range wanted {
		if !strings.Contains(string(encoded), text) {
			t.Errorf("want %q in %s", text, encoded)
		}
	}
	for _, text := range unwanted {
		if strings.Contains(string(encoded), text) {
			t.Errorf("do not want %q in %s", text, encoded)
		}
	}
}

func TestALessonLeavesItsProjectAsItsErrorAndItsCommands(t *testing.T) {
	for _, circle := range []audience.Circle{
		audience.Person,
		audience.Agent,
		audience.Unasked,
		audience.PersonalRemote,
		audience.Team,
	} {
		to := audience.Audience{Circle: circle, Project: &db.Project{ID: "bank", Name: "shop"}}
		lesson := storedLesson()

		view := to.View(lesson)
		checkText(t, view,
			[]string{"No module named 'yaml'", "pip install pyyaml", "Activate the environment first."},
			[]string{"4711", "source line", "dismissal", "notes.txt", "import yml", "plum"})

		if !reflect.DeepEqual(lesson, storedLesson()) {
			t.Errorf("the view for circle %d changed the lesson itself", circle)
		}
		if again := to.View(view); !reflect.DeepEqual(again, view) {
			t.Errorf("a view of a view differs, so two machines would never agree:\n%+v\n%+v", view, again)
		}
	}
}

func TestAStoredLessonShowsItsOwnProjectOnlyTrackedFiles(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	root := t.TempDir()
	setUp := exec.Command("sh", "-ec", "git init -q; touch app.py notes.txt; git add app.py")
	setUp.Dir = root
	if output, err := setUp.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}

	to := audience.Audience{Circle: audience.Unasked, Project: &db.Project{ID: "shop"}, Dir: root, Root: root}
	checkText(t, to.View(storedLesson()), []string{"+import yaml", "editing app.py and running", "4711"},
		[]string{"dismissal", "notes.txt"})
}

func TestWhoMayHaveWhat(t *testing.T) {
	statement := func(project, scope, status string, personal bool) db.Statement {
		return db.Statement{ProjectID: project, Scope: scope, Status: status, Personal: personal}
	}
	shop := &db.Project{ID: "shop", Name: "Shop"}
	circles := map[string]audience.Circle{
		"person":   audience.Person,
		"agent":    audience.Agent,
		"unasked":  audience.Unasked,
		"personal": audience.PersonalRemote,
		"team":     audience.Team,
	}

	for name, c := range map[string]struct {
		record  db.Record
		refused string
	}{
		"a project's memory":      {&db.Memory{Statement: statement("shop", "project", "approved", false)}, ""},
		"a global memory":         {&db.Memory{Statement: statement("", "global", "approved", false)}, "team"},
		"a personal memory":       {&db.Memory{Statement: statement("shop", "project", "approved", true)}, "team"},
		"an unapproved memory":    {&db.Memory{Statement: statement("shop", "project", "pending", false)}, "team"},
		"an unassigned memory":    {&db.Memory{Statement: statement("", "project", "approved", false)}, "unasked team"},
		"an approved proposal":    {&db.Proposal{Statement: statement("shop", "project", "approved", false)}, "team"},
		"a personal lesson":       {&db.Lesson{ProjectID: "shop", Personal: true}, "team"},
		"this project's episode":  {&db.Episode{ProjectID: "shop"}, ""},
		"another's episode":       {&db.Episode{ProjectID: "bank", Project: "Shop"}, "agent unasked"},
		"a plain folder's":        {&db.Episode{Project: "/home/dev/notes"}, "agent unasked team"},
		"an unknown project's":    {&db.Episode{Project: "ledger"}, "agent unasked team"},
		"an episode of this name": {&db.Episode{Project: "shop"}, "team"},
		"another's observation":   {&db.Observation{ProjectID: "bank"}, "agent unasked personal team"},
	} {
		for reader, circle := range circles {
			to := audience.Audience{Circle: circle, Project: shop, Dir: "/home/dev/shop", Root: "/home/dev/shop"}
			if want := !strings.Contains(" "+c.refused+" ", " "+reader+" "); (to.View(c.record) != nil) != want {
				t.Errorf("%s, for %s: want allowed to be %t", name, reader, want)
			}
		}
	}
}

func TestAProposedDiffDoesNotLeaveTheMachine(t *testing.T) {
	memory := &db.Memory{Statement: db.Statement{
		ProjectID: "shop",
		Status:    db.StatusApproved,
		Source:    db.Source{ProposedBy: db.OwnProposer, Cwd: "/home/dev/shop"},
		Text:      "Failure lesson: it broke\nChanged:\n@@ notes.txt\n+dismissal",
	}}
	checkText(t, audience.Audience{Circle: audience.Team}.View(memory), []string{"it broke"},
		[]string{"dismissal", "/home/dev"})
}

func TestErase(t *testing.T) {
	const purgedAt = 1000
	purged := audience.PurgedTexts{}.With("The door code is 4471.", purgedAt).With("門の暗証番号", purgedAt).With("Be brief.",
		purgedAt)

	for text, want := range map[string]string{
		"So: the DOOR  code is, 4471! Yes.":            "So: [PURGED]! Yes.",
		"the door code is 4471\nthe door code is 4471": "[PURGED]\n[PURGED]",
		"the door code is 44710":                       "the door code is 44710",
		"これは門の暗証番号です":                                  "これは[PURGED]です",
		"Be brief.":                                    "Be brief.",
	} {
		if got := purged.Erase(text, purgedAt); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
		if got := purged.Erase(text, purgedAt+1); got != text {
			t.Errorf("%q was said after the purge, and became %q", text, got)
		}
	}
}

func TestAnOldStatementOfALessonObeysTheLessonsRule(t *testing.T) {
	lesson := storedLesson()
	lesson.Repair.Commands = append(lesson.Repair.Commands, "cat > a <<E\npear\nE")
	summary := db.RepairSummary(lesson.Repair.Files, lesson.Repair.Commands)

	for _, fix := range []string{summary, summary[:len(summary)-4] + "…"} {
		memory := &db.Memory{Statement: db.Statement{
			ProjectID: "shop", Status: db.StatusApproved, Tags: []string{"failure-lesson"},
			Text: "Failure lesson: it broke\nCommand: echo fig > b\nFix: " + fix + "\nFix: Ask first.\nChanged:\n" +
				lesson.Repair.Diff,
		}}

		for _, circle := range []audience.Circle{
			audience.Agent,
			audience.Unasked,
			audience.PersonalRemote,
			audience.Team,
		} {
			to := audience.Audience{Circle: circle}
			view := to.View(memory)
			checkText(t, view, []string{"it broke", "pip install pyyaml", "Ask first."},
				[]string{"dismissal", "notes.txt", "plum", "pear", "fig"})
			if again := to.View(view); !reflect.DeepEqual(again, view) {
				t.Errorf("a view of a view differs:\n%+v\n%+v", view, again)
			}
		}
		checkText(t, audience.Audience{Circle: audience.Person}.View(memory), []string{"dismissal", "plum"}, nil)
	}
}

func TestAnOutputWithoutAnErrorStaysInItsProject(t *testing.T) {
	for _, first := range []string{"Customer 4711,91000", "row-4711"} {
		lesson := &db.Lesson{
			ProjectID:      "shop",
			ErrorSignature: first,
			Symptoms:       []string{first},
			Tags:           []string{"coding-failure", first},
			Evidence:       db.Evidence{Command: "./export", OutputExcerpt: first + "\nCustomer 4712,80000"},
		}

		team := audience.Audience{Circle: audience.Team}
		view := team.View(lesson)
		checkText(t, view, []string{"./export failed", "coding-failure"}, []string{"4711", "4712"})
		if again := team.View(view); !reflect.DeepEqual(again, view) {
			t.Errorf("a view of a view differs:\n%+v\n%+v", view, again)
		}
	}
}
